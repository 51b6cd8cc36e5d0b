//go:build !amd64 || purego

package fold

func foldASCII(out []byte, text string) int { return foldASCIIGo(out, text) }

func findEdges(edges []uint32, folded []byte) int { return findEdgesGo(edges, folded) }
