package place

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// maxFileName leaves room for a suffix below the usual limit of 255 bytes.
const maxFileName = 200

// fileNames returns a plain file name for each node, distinct on every system:
// also where letter case does not count.
func fileNames(nodes []string) []string {
	names, uses := make([]string, len(nodes)), map[string]int{}
	for i, node := range nodes {
		names[i] = escape(node)
		uses[strings.ToLower(names[i])]++
	}
	for i, name := range names {
		if len(name) > maxFileName || uses[strings.ToLower(name)] > 1 {
			names[i] = fmt.Sprintf("%.*s~%016x", maxFileName, name, xxh3.HashString(nodes[i]))
		}
	}
	return names
}

// escape writes as %XX every byte that some file system or shell treats specially.
func escape(name string) string {
	var escaped strings.Builder
	for i, c := range []byte(name) {
		plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' ||
			c == '-' && i > 0 || c == '.' && i > 0 && i < len(name)-1
		if plain && (i > 0 || !isDevice(name)) {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	return escaped.String()
}

// isDevice reports whether Windows reserves the name.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	if len(stem) == 4 && '0' <= stem[3] && stem[3] <= '9' {
		return stem[:3] == "COM" || stem[:3] == "LPT"
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL"}, stem)
}
