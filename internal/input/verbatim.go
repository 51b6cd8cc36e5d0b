package input

// EachVerbatim is [Each] for commands that pass lines through unchanged: it unpacks
// .gz and .zst files, and leaves a byte-order mark as the bytes that it is.
func EachVerbatim(paths []string, visit func(*File) error) error {
	return eachPath(paths, func(path string) error {
		f, err := OpenRaw(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := f.unpack(); err != nil {
			return f.named(err)
		}
		return visit(f)
	})
}
