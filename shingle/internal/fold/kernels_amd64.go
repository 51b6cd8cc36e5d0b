//go:build !purego

package fold

import "github.com/hashloom/hashloom/internal/cpu"

// bitPlaces lists the set bits of each byte.
var bitPlaces = func() (places [256][8]uint8) {
	for b := range places {
		n := 0
		for bit := range uint8(8) {
			places[b][n] = bit
			n += b >> bit & 1
		}
	}
	return places
}()

func foldASCII(out []byte, text string) int {
	if cpu.Active == cpu.Plain || len(text) < 32 {
		return foldASCIIGo(out, text)
	}
	return asciiAVX2(&out[0], text)
}

func findEdges(edges []uint32, folded []byte) int {
	switch cpu.Active {
	case cpu.AVX512:
		return edgesAVX512(&edges[0], folded, nil)
	case cpu.AVX2:
		return edgesAVX2(&edges[0], folded, &bitPlaces)
	}
	return findEdgesGo(edges, folded)
}
