package shingle_test

import (
	"crypto/sha256"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/shingle"
	"github.com/hashloom/hashloom/shingle/internal/fold"
)

func tokens(text string) []uint64 {
	return testenv.Must(shingle.New(shingle.Config{})).AppendTokens(nil, text)
}

func hashes(tokens []string) (hashes []uint64) {
	for _, token := range tokens {
		hashes = append(hashes, shingle.Hash(token))
	}
	return hashes
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"Hello, WORLD_1 it's":          "hello world_1 it s",
		"!!! ??? 😀\ufe0f ≠":            "",
		"今天，Go语言。":                     "今 天 go 语 言",
		"ＡＢＣ１２ ﬁn ㎏ ½":                 "abc12 fin kg 1 2",
		"Straße ΟΔΟΣ οδος":             "strasse οδοσ οδοσ",
		"caf\u00e9 cafe\u0301 cafe":    "cafe\u0301 cafe\u0301 cafe",
		"がｶﾞか\u3099x":                  "か\u3099 カ\u3099 か\u3099 x",
		"a\u0307\u0323 a\u0323\u0307":  "a\u0323\u0307 a\u0323\u0307",
		"co\u00adoperate a\u200bb":     "cooperate a b",
		"한 हिन्दी":                     "\u1112\u1161\u11ab हिन्दी",
		"\xc4\xe3 \xe0\x80\x80\xff ok": "\xc4\xe3 \xe0\x80\x80\xff ok",
	} {
		for range cpu.Paths() {
			testenv.Equal(t, text, tokens(text), hashes(strings.Fields(want)))
		}
	}
}

// naiveTokens is right for the characters of pieces.
func naiveTokens(text string) (tokens []string) {
	open, alone := false, false
	for text = strings.ToLower(norm.NFKD.String(text)); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		isAlone := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		switch isWord := unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_'; {
		case unicode.IsMark(r) && open, isWord && open && !alone && !isAlone:
			tokens[len(tokens)-1] += text[:size]
		case isWord:
			tokens, open, alone = append(tokens, text[:size]), true, isAlone
		default:
			open = false
		}
		text = text[size:]
	}
	return tokens
}

var pieces = []string{
	"a", "Z", "0", "9", "_", " ", "\n", "@[`{/:\x00\x10\x7f", "Sixteen_letters0", "The quick brown fox jumps over a dog",
	"é", "Ж", "中", "文字", "，", "。", "─", "が", "ｶ", "\u0301", "\u0323", "한", "𠀀", "Ａ", "ก",
}

func TestAgainstNaive(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 200).Draw(t, "pieces"), "")
		text = strings.Repeat(text+"x", rapid.SampledFrom([]int{1, 1, 200}).Draw(t, "repeats"))
		width := rapid.IntRange(1, shingle.MaxWidth).Draw(t, "width")
		words := hashes(naiveTokens(text))
		want := []uint64{7}
		for i := range max(1, len(words)-width+1) {
			var window uint64
			for _, word := range words[i:min(i+width, len(words))] {
				window = bits.RotateLeft64(window, 13) ^ word
			}
			window *= 0x9e3779b97f4a7c15
			want = append(want, window^window>>32)
		}
		s := testenv.Must(shingle.New(shingle.Config{Width: width}))
		for path := range cpu.Paths() {
			testenv.Equal(t, "shingles on "+path.String(), slices.Equal(s.AppendBytes([]uint64{7}, []byte(text)), want), true)
		}
	})
}

func TestEveryCharacterFoldsAsItsNormalForm(t *testing.T) {
	if norm.Version != fold.Unicode {
		t.Skip("package norm has another version of Unicode")
	}
	s := testenv.Must(shingle.New(shingle.Config{}))
	for r := range rune(0x30000) {
		if text := "a" + string(r) + "\u0323b"; !slices.Equal(s.AppendTokens(nil, text), s.AppendTokens(nil, norm.NFKC.String(text))) {
			t.Errorf("%U", r)
		}
	}
}

func FuzzPathsAgree(f *testing.F) {
	f.Add(strings.Join(pieces, "\xe4"))
	f.Add("中" + strings.Repeat("\n", 100) + "\u0301")
	f.Fuzz(func(t *testing.T, text string) {
		want := tokens(text)
		for range cpu.Paths() {
			testenv.Equal(t, "tokens", tokens(text), want)
		}
	})
}

func TestOwnTokenizer(t *testing.T) {
	s := testenv.Must(shingle.New(shingle.Config{Tokenizer: strings.FieldsSeq})).Clone()
	testenv.Equal(t, "tokens", s.AppendTokens(nil, "C++ c"), hashes([]string{"C++", "c"}))
	_, err := shingle.New(shingle.Config{Width: 33})
	testenv.ErrorHas(t, err, "from 1 to 32")
}

func TestSimilarTokensDoNotCollide(t *testing.T) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "%d aaaaaaaa%d aaaaaaaaaaaaaaaa%d ", i, i, i)
	}
	var set shingle.Set
	set.Reset(tokens(text.String()))
	testenv.Equal(t, "distinct", len(set.Members()), 300_000)
}

func TestJaccard(t *testing.T) {
	var a, b shingle.Set
	testenv.Check(t, func(t *rapid.T) {
		sets := rapid.SliceOf(rapid.Uint64Range(0, 20))
		a.Reset(sets.Draw(t, "a"))
		for range 3 {
			b.Reset(sets.Draw(t, "b"))
			union := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Members(), b.Members())))))
			shared, tenths, want := len(a.Members())+len(b.Members())-union, rapid.IntRange(0, 10).Draw(t, "tenths"), 0.0
			if shared > 0 && 10*shared >= tenths*union {
				want = float64(shared) / float64(union)
			}
			testenv.Equal(t, "similarity", a.Jaccard(b.Members(), float64(tenths)/10), want)
		}
	})
}

func TestNoAllocations(t *testing.T) {
	s, text := testenv.Must(shingle.New(shingle.Config{})), strings.Join(pieces, "")
	var out []uint64
	testenv.NoAllocs(t, "Append", func() { out = s.Append(out[:0], text) })
}

func TestKnownHashes(t *testing.T) {
	table := testenv.Must(os.ReadFile("internal/fold/unicode15.bin"))
	testenv.Equal(t, "table", fmt.Sprintf("%.8x", sha256.Sum256(table)), "e49217c9216947c3")
	s := testenv.Must(shingle.New(shingle.Config{}))
	testenv.Equal(t, "hello", fmt.Sprintf("%x", shingle.Hash("hello")), "7797a1606bbdc540")
	testenv.Equal(t, "shingles", fmt.Sprintf("%x", s.Append(nil, "Héllo, 世界: internationalisation is ＨＡＲＤ")), "[cf0a49ee25e7d0ab 6096e7ce32b35a47]")
}

func Example() {
	s, _ := shingle.New(shingle.Config{Width: 2})
	var a, b shingle.Set
	a.Reset(s.Append(nil, "The cat sat on the mat."))
	b.Reset(s.Append(nil, "the cat sat on the rug"))
	fmt.Printf("%.2f\n", a.Jaccard(b.Members(), 0))
	// Output: 0.67
}
