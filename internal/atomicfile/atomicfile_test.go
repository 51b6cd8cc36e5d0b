//go:build unix

package atomicfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashloom/hashloom/internal/atomicfile"
	"github.com/hashloom/hashloom/internal/testenv"
)

func contents(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range testenv.Must(os.ReadDir(dir)) {
		files[entry.Name()] = string(testenv.Must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func TestDiscardLeavesTheOldFile(t *testing.T) {
	path := testenv.File(t, "out", "old")
	f := testenv.Must(atomicfile.Create(path))
	testenv.Must(f.Write([]byte("new")))
	f.Discard()
	testenv.Equal(t, "folder", contents(filepath.Dir(path)), map[string]string{"out": "old"})
}

func TestReplacingKeepsLinkAndPermissions(t *testing.T) {
	path := testenv.File(t, "out", "old")
	link := filepath.Join(filepath.Dir(path), "link")
	testenv.OK(t, errors.Join(os.Chmod(path, 0o660), os.Symlink(path, link), atomicfile.WriteFile(link, []byte("new"))))
	testenv.Equal(t, "folder", contents(filepath.Dir(path)), map[string]string{"out": "new", "link": "new"})
	testenv.Equal(t, "mode", testenv.Must(os.Stat(path)).Mode(), fs.FileMode(0o660))
}

func TestAnOpenDescriptorKeepsWhatItsFileHas(t *testing.T) {
	path := testenv.File(t, "log", "old\n")
	log := testenv.Must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	testenv.OK(t, errors.Join(atomicfile.WriteFile(fmt.Sprint("/dev/fd/", log.Fd()), []byte("new\n")), log.Close()))
	testenv.Equal(t, "folder", contents(filepath.Dir(path)), map[string]string{"log": "old\nnew\n"})
}

func TestDevicesAreWrittenDirectly(t *testing.T) {
	testenv.OK(t, atomicfile.WriteFile(os.DevNull, []byte("text")))
	testenv.Equal(t, "still a device", testenv.Must(os.Stat(os.DevNull)).Mode()&fs.ModeDevice, fs.ModeDevice)
}

func TestErrorsNameTheDestination(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out")
	testenv.ErrorHas(t, atomicfile.WriteFile(path, nil), path+": no such file")
}

func TestSetAppearsOnCommitAndFollowsNoLink(t *testing.T) {
	outside, dir := testenv.File(t, "outside", "kept"), t.TempDir()
	testenv.OK(t, os.Symlink(outside, filepath.Join(dir, "a")))
	set := testenv.Must(atomicfile.CreateSet(dir, []string{"a", "b"}))
	testenv.OK(t, set.Append(0, []byte("dropped")))
	set.Discard()
	testenv.Equal(t, "after Discard", contents(dir), map[string]string{"a": "kept"})

	set = testenv.Must(atomicfile.CreateSet(dir, []string{"a", "b"}))
	testenv.OK(t, errors.Join(set.Append(0, []byte("1")), set.Append(0, []byte("2")), set.Commit()))
	testenv.Equal(t, "after Commit", contents(dir), map[string]string{"a": "12", "b": ""})
	testenv.Equal(t, "outside", contents(filepath.Dir(outside)), map[string]string{"outside": "kept"})
}
