package similarbench

import (
	"iter"
	"unicode"
	"unicode/utf8"

	dgryski "github.com/dgryski/go-minhash"
	ekzhu "github.com/ekzhu/minhash-lsh"
	"github.com/zeebo/xxh3"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/view"
)

// A tokenizer serves the Go peers, which have none, and the exact truth. It
// keeps the tokens in one buffer, each with a space after it.
type tokenizer struct {
	joined []byte
	starts []int
}

func (t *tokenizer) split(text string) {
	t.joined, t.starts = t.joined[:0], append(t.starts[:0], 0)
	for _, r := range text {
		switch {
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '_':
			t.joined = append(t.joined, byte(r))
		case r >= 'A' && r <= 'Z':
			t.joined = append(t.joined, byte(r-'A'+'a'))
		case r < utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsNumber(r):
			t.end()
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			t.end()
			t.joined = utf8.AppendRune(t.joined, r)
			t.end()
		default:
			t.joined = utf8.AppendRune(t.joined, unicode.ToLower(r))
		}
	}
	t.end()
}

func (t *tokenizer) end() {
	if len(t.joined) > t.starts[len(t.starts)-1] {
		t.joined = append(t.joined, ' ')
		t.starts = append(t.starts, len(t.joined))
	}
}

func (t *tokenizer) shingles(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		t.split(text)
		width := min(5, len(t.starts)-1)
		for i := 0; width > 0 && i+width < len(t.starts) && yield(t.joined[t.starts[i]:t.starts[i+width]]); i++ {
			continue
		}
	}
}

func newMinWise() *dgryski.MinWise {
	return dgryski.NewMinWise(xxh3.Hash, func(b []byte) uint64 { return xxh3.HashSeed(b, 1) }, 128)
}

func (t *tokenizer) sign(text string) []uint64 {
	signature := newMinWise()
	for shingle := range t.shingles(text) {
		signature.Push(shingle)
	}
	return signature.Signature()
}

// goPeerPairs goes from JSONL to unverified pairs. It reads with hashloom's fast reader.
func goPeerPairs(path string) map[pair]bool {
	var t tokenizer
	var signatures [][]uint64
	index, picker := ekzhu.NewMinhashLSH32(128, threshold), input.JSONPicker{Fields: []input.JSONField{{Name: "text"}}}
	harness.Check(input.With(path, func(file *input.File) error {
		return file.EachLine(func(line []byte, _ int) error {
			err := picker.Pick(line)
			signatures = append(signatures, t.sign(view.String(picker.Fields[0].Value)))
			index.Add(len(signatures)-1, signatures[len(signatures)-1])
			return err
		})
	}))
	index.Index()
	pairs := map[pair]bool{}
	for later, signature := range signatures {
		for _, key := range index.Query(signature) {
			if earlier := key.(int); earlier < later {
				pairs[pair{earlier, later}] = true
			}
		}
	}
	return pairs
}
