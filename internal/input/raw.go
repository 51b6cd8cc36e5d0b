package input

import "os"

// WithRaw opens a file as the bytes that it holds, for the length of a call to visit.
func WithRaw(path string, visit func(*File) error) error {
	f, err := OpenRaw(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return visit(f)
}

// Size returns the bytes that the file takes on disk, or 0 if it is not a regular one.
func (f *File) Size() int64 {
	info, err := os.Stat(f.path)
	if f.path == Stdin {
		info, err = os.Stdin.Stat()
	}
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}
