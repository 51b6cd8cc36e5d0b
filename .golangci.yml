version: "2"

run:
  build-tags: [commands]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - makezero
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocritic:
      disabled-checks: [appendAssign] # hot loops append to a local and store it once
    gocognit:
      min-complexity: 30
    errcheck:
      exclude-functions:
        # A bufio.Writer keeps its first error, and Flush returns it.
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
        - fmt.Fprint(*bufio.Writer)
        - fmt.Fprintf(*bufio.Writer)
        - fmt.Fprintln(*bufio.Writer)
    staticcheck:
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Importing a library package must cost its user next to nothing.
        library:
          list-mode: strict
          files:
            - $all
            - "!$test"
            - "!**/bench/**"
            - "!**/cmd/**"
            - "!**/internal/_asm/**"
            - "!**/internal/cli/**"
            - "!**/internal/input/**"
            - "!**/internal/nodefile/**"
            - "!**/internal/progress/**"
            - "!**/internal/testenv/**"
            - "!**/filter/redisfilter/**"
          allow:
            - $gostd
            - golang.org/x
            - github.com/hashloom/hashloom
            - github.com/cespare/xxhash/v2
            - github.com/zeebo/xxh3
            - github.com/edsrzf/mmap-go
            - github.com/gofrs/flock
            - github.com/natefinch/atomic
          deny:
            - { pkg: github.com/hashloom/hashloom/internal/cli, desc: imports point from the CLI to the library }
            - { pkg: github.com/hashloom/hashloom/internal/input, desc: it belongs to the CLI }
            - { pkg: github.com/hashloom/hashloom/internal/nodefile, desc: it belongs to the CLI }
            - { pkg: github.com/hashloom/hashloom/internal/progress, desc: it belongs to the CLI }
            - { pkg: github.com/hashloom/hashloom/internal/testenv, desc: it belongs to tests }
  exclusions:
    rules:
      # avo programs read as assembly only with its names in scope.
      - { path: _asm/, linters: [revive], text: dot-imports }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hashloom/hashloom]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
