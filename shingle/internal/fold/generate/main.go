// Command generate writes the table of package fold to standard output. The table
// is frozen: this shows how it was made, and refuses any other Unicode version.
package main

import (
	"encoding/binary"
	"log"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/hashloom/hashloom/shingle/internal/fold"
)

func main() {
	if unicode.Version != fold.Unicode || norm.Version != fold.Unicode || cases.UnicodeVersion != fold.Unicode {
		log.Fatalf("the table is of Unicode %s; use Go 1.26", fold.Unicode)
	}
	var index, blocks, expansions []byte
	numbers, offsets := map[string]int{}, map[string]int{}
	for first := rune(0); first <= unicode.MaxRune; first += fold.BlockSize {
		var block []byte
		for r := first; r < first+fold.BlockSize; r++ {
			class := classOf(r)
			switch folded := folded(r); {
			case class == fold.Hangul, class == fold.Ignored, folded == string(r):
			case !strings.ContainsFunc(folded, func(part rune) bool { return classOf(part) != fold.Separator }):
				class = fold.Separator
			default:
				if _, known := offsets[folded]; !known {
					offsets[folded] = len(expansions)
					expansions = append(append(expansions, byte(len(folded))), folded...)
				}
				class = fold.Expanded + fold.Class(offsets[folded])
			}
			block = binary.LittleEndian.AppendUint16(block, uint16(class))
		}
		if _, known := numbers[string(block)]; !known {
			numbers[string(block)] = len(numbers)
			blocks = append(blocks, block...)
		}
		index = binary.LittleEndian.AppendUint16(index, uint16(numbers[string(block)]))
	}
	expansions = append(expansions, make([]byte, fold.ExpansionBytes-len(expansions))...)
	if _, err := os.Stdout.Write(slices.Concat(index, expansions, blocks)); err != nil {
		log.Fatal(err)
	}
}

func classOf(r rune) fold.Class {
	switch {
	case unicode.Is(unicode.Variation_Selector, r), strings.ContainsRune("\u00ad\u034f\u200c\u200d\u200e\u200f\u2060\ufeff", r):
		return fold.Ignored
	case r >= 0xac00 && r <= 0xd7a3:
		return fold.Hangul
	case unicode.IsMark(r):
		return fold.Mark + fold.Class(norm.NFD.PropertiesString(string(r)).CCC())
	case r >= 0x20000 && r <= 0x3ffff: // the planes kept for Han, so also characters to come
		return fold.Alone
	case r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return fold.Separator
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return fold.Alone
	}
	return fold.Word
}

func folded(r rune) string {
	var out strings.Builder
	for _, part := range norm.NFKD.String(string(r)) {
		// Folding turns this mark into a letter, after which marks could not be put in order.
		if part == '\u0345' {
			out.WriteRune(part)
		} else {
			out.WriteString(norm.NFKD.String(strings.ToLower(cases.Fold().String(string(part)))))
		}
	}
	return out.String()
}
