//go:build commands && linux

package manual

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

const installPage = "docs/install.md"

var programs = []string{"hashloom", "hashloomd"}

// The page installs in each way, and shows what the main job then prints.
func TestInstall(t *testing.T) {
	s := newSandbox(t)
	clone := s.runPage(t, readPage(installPage))
	commit := s.shell(t, clone, "git rev-parse HEAD")[:12]

	t.Run("go install", func(t *testing.T) {
		s.checkProgram(t, clone, `"$GOBIN"/hashloom`, commit)
	})
	dist := filepath.Join(clone, "dist")
	checksums := s.shell(t, dist, "sha256sum --check --strict checksums.txt")
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			name := "hashloom_" + system + "_" + arch
			t.Run(name, func(t *testing.T) {
				archive, unpack, suffix := name+".tar.gz", "tar -xzf", ""
				if system == "windows" {
					archive, unpack, suffix = name+".zip", "unzip -q", ".exe"
				}
				testenv.Equal(t, "has a checksum", strings.Contains(checksums, archive+": OK"), true)
				dir := t.TempDir()
				s.shell(t, dir, unpack+" '"+filepath.Join(dist, archive)+"'")
				dir = filepath.Join(dir, name)
				checkFiles(t, dir)
				for _, program := range programs {
					checkBuild(t, filepath.Join(dir, program+suffix), system, arch, commit)
				}
				switch {
				case system == "linux" && arch == runtime.GOARCH:
					s.checkProgram(t, dir, "./hashloom", commit)
					s.checkVersion(t, dir, "./hashloomd", commit)
				case system == "linux" && arch == "arm64":
					s.checkProgram(t, dir, "qemu-aarch64 ./hashloom", commit)
				}
			})
		}
	}
}

func (s *sandbox) checkProgram(t *testing.T, dir, program, commit string) {
	s.checkVersion(t, dir, program, commit)
	owner := s.shell(t, dir, program+" place locate --nodes examples/nodes.txt user:17")
	testenv.Equal(t, "owner", owner, "user:17\tcache-4\n")
}

func (s *sandbox) checkVersion(t *testing.T, dir, program, commit string) {
	if version := s.shell(t, dir, program+" --version"); !strings.HasSuffix(version, "-"+commit+"\n") {
		t.Errorf("%q does not name the commit %s", version, commit)
	}
}

func checkFiles(t *testing.T, dir string) {
	files := []string{"LICENSE", "README.md", installPage, "examples/nodes.txt", "man/man1/hashloom-place-plan.1", "man/man1/hashloomd-serve.1"}
	for _, p := range programs {
		files = append(files, "man/man1/"+p+".1", "completions/"+p+".bash", "completions/_"+p, "completions/"+p+".fish", "completions/"+p+".ps1")
	}
	for _, file := range files {
		if info, err := os.Stat(filepath.Join(dir, file)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty", file)
		}
	}
}

func checkBuild(t *testing.T, path, system, arch, commit string) {
	info, err := buildinfo.ReadFile(path)
	testenv.OK(t, err)
	testenv.Equal(t, "package", filepath.Base(info.Path), strings.TrimSuffix(filepath.Base(path), ".exe"))
	testenv.Equal(t, "version "+info.Main.Version+" names the commit", strings.HasSuffix(info.Main.Version, commit), true)
	for key, value := range map[string]string{"GOOS": system, "GOARCH": arch, "CGO_ENABLED": "0"} {
		if !slices.Contains(info.Settings, debug.BuildSetting{Key: key, Value: value}) {
			t.Errorf("%s was not built with %s=%s", path, key, value)
		}
	}
}
