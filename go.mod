module github.com/hashloom/hashloom

go 1.26.0

require (
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/natefinch/atomic v1.0.1
	github.com/zeebo/xxh3 v1.2.1
	golang.org/x/sys v0.51.0
)
