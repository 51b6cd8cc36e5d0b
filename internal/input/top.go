package input

import "bytes"

// Top returns the whole lines in the first megabyte, for readers of formats that must be
// told apart. It consumes nothing.
func (f *File) Top() ([]byte, error) {
	top, err := f.peek()
	if end := bytes.LastIndexByte(top, '\n'); len(top) == maxHeaderBytes && end >= 0 {
		top = top[:end+1]
	}
	return top, err
}
