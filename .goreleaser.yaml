# goreleaser release --snapshot --clean
version: 2
project_name: hashloom

before:
  hooks:
    - rm -rf build
    - go run -trimpath ./cmd/hashloomd/internal/helpfiles build

builds:
  - &program
    id: hashloom
    binary: hashloom
    main: ./cmd/hashloom
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # Go stamps the tag or commit, which --version prints.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s, -w]
  - <<: *program
    id: hashloomd
    binary: hashloomd
    main: ./cmd/hashloomd

archives:
  - name_template: "hashloom_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - { src: build/completions, dst: completions }
      - { src: build/man, dst: man }

checksum:
  name_template: checksums.txt
