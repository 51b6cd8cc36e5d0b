package input

import (
	"io/fs"
	"os"
	"path/filepath"
)

// FilesBelow lists the roots that are files, and the regular files below those
// that are folders. A file reached twice is listed once: it is no duplicate.
func FilesBelow(roots []string) ([]string, error) {
	var paths []string
	seen := map[string]bool{}
	add := func(path, resolved string) {
		if !seen[resolved] {
			paths, seen[resolved] = append(paths, path), true
		}
	}
	for _, root := range roots {
		if root == Stdin {
			add(root, root)
			continue
		}
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		resolved := resolve(root)
		if !info.IsDir() {
			add(root, resolved)
			continue
		}
		err = filepath.WalkDir(resolved, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				var below string
				below, err = filepath.Rel(resolved, path)
				add(filepath.Join(root, below), path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// resolve returns an absolute path without links, or path if it has none, like a pipe's.
func resolve(path string) string {
	resolved, err := filepath.Abs(path)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return path
	}
	return resolved
}
