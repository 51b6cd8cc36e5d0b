package fold

import (
	_ "embed" // for the table
	"encoding/binary"
	"unicode/utf8"

	"github.com/hashloom/hashloom/internal/view"
)

// Unicode is the version from which the table was made. Stored hashes depend on
// it, so it does not follow Go's.
const Unicode = "15.0.0"

// A Class says what a character does in a text.
type Class uint16

// The classes.
const (
	Separator Class = iota
	Word
	Alone   // a token of its own
	Ignored // invisible, as if it were not there
	Hangul  // a syllable, which comes apart by arithmetic

	Mark     Class = 256 // plus the canonical combining class
	Expanded Class = 512 // plus the offset of what it folds to
)

// The table holds the number of each block of characters, then the expansions,
// each after its length, then the blocks' classes. Numbers have 16 bits.
const (
	BlockSize      = 128
	ExpansionBytes = 20 << 10

	expansionsStart = 2 * (utf8.MaxRune + 1) / BlockSize
	blocksStart     = expansionsStart + ExpansionBytes
)

//go:embed unicode15.bin
var table string

func number(at uint) uint { return uint(binary.LittleEndian.Uint16(view.Bytes(table)[at : at+2])) }

func classOf(r rune) Class {
	return Class(number(blocksStart + 2*(number(uint(r)/BlockSize*2)*BlockSize+uint(r)%BlockSize)))
}

func (c Class) expansion() string {
	at := expansionsStart + int(c-Expanded)
	return table[at+1:][:table[at]]
}
