package input

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/hashloom/hashloom/internal/parallel"
)

// A numberBlock is some lines of a file of whole numbers.
type numberBlock struct {
	text    []byte
	before  int // the lines before it
	numbers []int32
	lines   []numberLine
}

type numberLine struct{ end, number int }

// EachNumberLine parses on all cores, and visits in order every line that is not a
// comment, empty ones too.
func (f *File) EachNumberLine(ctx context.Context, visit func(numbers []int32) error) error {
	lines := 0
	return parallel.Pipeline(ctx, func(b *numberBlock) (err error) {
		b.text, err = f.Block(b.text)
		b.before, lines = lines, lines+bytes.Count(b.text, []byte{'\n'})
		return err
	}, func(b *numberBlock) error {
		b.numbers, b.lines = b.numbers[:0], b.lines[:0]
		number := b.before
		for line := range bytes.Lines(b.text) {
			number++
			if isComment, err := b.parse(line); err != nil {
				return f.At(number, err)
			} else if !isComment {
				b.lines = append(b.lines, numberLine{len(b.numbers), number})
			}
		}
		return nil
	}, func(b *numberBlock) error {
		start := 0
		for _, line := range b.lines {
			if err := visit(b.numbers[start:line.end]); err != nil {
				return f.At(line.number, err)
			}
			start = line.end
		}
		return nil
	})
}

func (b *numberBlock) parse(line []byte) (isComment bool, err error) {
	numbers := b.numbers
	for i := 0; i < len(line); {
		if n, end := digitsAt(line, i); end > i {
			if end-i > 18 || n > math.MaxInt32 {
				return false, fmt.Errorf("%.40s is above the limit of %d", line[i:end], math.MaxInt32)
			}
			if numbers, i = append(numbers, int32(n)), end; i < len(line) && line[i] == ' ' {
				i++
			}
			continue
		}
		switch r, size := utf8.DecodeRune(line[i:]); {
		case r == '%' || r == '#':
			isComment, i = len(numbers) == len(b.numbers), len(line)
		case r == '\r' && len(bytes.TrimSpace(line[i:])) > 0:
			return false, errLoneCR
		case unicode.IsSpace(r):
			i += size
		default:
			word := line[bytes.LastIndexAny(line[:i], " \t")+1:]
			return false, fmt.Errorf("%.40q is not a whole number from 0; is --format right?", bytes.Fields(word)[0])
		}
	}
	b.numbers = numbers
	return isComment, nil
}

// digitsAt reads the digits from i on. It takes up to seven as one word, without a branch
// for each, and so may look past the end of the line within its capacity.
func digitsAt(line []byte, i int) (n, end int) {
	if i+8 <= cap(line) {
		word := binary.LittleEndian.Uint64(line[i:i+8]) ^ 0x3030303030303030
		digits := bits.TrailingZeros64((word|(word+0x0606060606060606))&0xf0f0f0f0f0f0f0f0) / 8
		if digits < 8 && i+digits <= len(line) {
			word <<= 64 - 8*digits
			word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
			word = (word*100 + word>>16) & 0x0000ffff0000ffff
			return int(uint32(word*10000 + word>>32)), i + digits
		}
	}
	for ; i < len(line) && line[i]-'0' <= 9; i++ {
		n = n*10 + int(line[i]-'0')
	}
	return n, i
}
