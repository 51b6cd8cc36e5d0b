//go:build !amd64 || purego

package geohash

func encodeInt(lat, lon float64, path uint8) (uint64, error) { return encodeIntGo(lat, lon, path) }
