// Package shingle turns a text into the hashes of its tokens and of its shingles,
// which are runs of tokens, without building a string.
//
// A token is a run of letters, numbers and underscores, or one Han or kana
// character. Letter case and Unicode forms (NFKC) make no difference; nor do
// spaces, punctuation and symbols. The hashes are the same in every release and
// on every CPU: docs/similar-spec.md defines them.
//
// Time is linear in the text. A [Shingler] or [Set] holds buffers, so each
// goroutine needs its own; once these have grown, nothing allocates.
package shingle

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/shingle/internal/fold"
)

// The tokens in a shingle.
const (
	DefaultWidth = 5
	MaxWidth     = 32
)

// Config says what a shingle is. The zero value gives runs of five tokens.
type Config struct {
	// Width is the number of tokens in a shingle. With 1 the shingles are words.
	Width int
	// Tokenizer, if set, replaces the built-in one; [strings.FieldsSeq] is an
	// example. Its tokens are hashed as they are. It must not keep the text.
	Tokenizer func(text string) iter.Seq[string]
}

// A Shingler hashes texts.
type Shingler struct {
	width     int
	tokenizer func(string) iter.Seq[string]
	folder    fold.Folder
}

// New returns a shingler, or an error for a width that is out of range.
func New(config Config) (*Shingler, error) {
	if config.Width < 0 || config.Width > MaxWidth {
		return nil, fmt.Errorf("a shingle has from 1 to %d tokens, not %d", MaxWidth, config.Width)
	}
	return &Shingler{width: cmp.Or(config.Width, DefaultWidth), tokenizer: config.Tokenizer}, nil
}

// Clone returns a shingler of the same configuration for another goroutine.
func (s *Shingler) Clone() *Shingler { return &Shingler{width: s.width, tokenizer: s.tokenizer} }

// Append appends the hash of each shingle of text, in order and with repeats. A
// text too short for a shingle makes one of what it has, and one without tokens none.
func (s *Shingler) Append(dst []uint64, text string) []uint64 {
	all := s.AppendTokens(dst, text)
	return all[:len(dst)+len(Join(all[len(dst):], s.width))]
}

// AppendBytes is [Shingler.Append] for bytes.
func (s *Shingler) AppendBytes(dst []uint64, text []byte) []uint64 {
	return s.Append(dst, view.String(text))
}

// AppendTokens appends the [Hash] of each token of text.
func (s *Shingler) AppendTokens(dst []uint64, text string) []uint64 {
	if s.tokenizer != nil {
		return appendHashes(dst, s.tokenizer(text))
	}
	for text != "" {
		folded, edges, rest := s.folder.Next(text)
		start, count := len(dst), len(edges)/2
		dst, text = memory.Grow(dst, count)[:start+count], rest
		hashTokens(dst[start:], folded, edges)
	}
	return dst
}

func appendHashes(dst []uint64, tokens iter.Seq[string]) []uint64 {
	for token := range tokens {
		dst = append(dst, Hash(token))
	}
	return dst
}

const (
	stride     = 16 // the bytes of a token that one multiplication takes in
	lowKey     = 0xc2b2ae3d27d4eb4f
	highKey    = 0x9fb21c651e98df25
	rotation   = 13
	multiplier = 0x9e3779b97f4a7c15
)

// Hash returns the hash of a token as it is, without folding.
func Hash(token string) uint64 {
	var hash uint64
	rest := view.Bytes(token)
	for ; len(rest) > stride; rest = rest[stride:] {
		hash = absorb(hash, (*[stride]byte)(rest), &masks[stride])
	}
	var last [stride]byte
	copy(last[:], rest)
	return absorb(hash, &last, &masks[stride]) + uint64(len(token))
}

func absorb(hash uint64, bytes *[stride]byte, mask *[2]uint64) uint64 {
	return mixhash.Fold(binary.LittleEndian.Uint64(bytes[:])&mask[0]^lowKey^hash, binary.LittleEndian.Uint64(bytes[8:])&mask[1]^highKey)
}

// masks[n] keeps the first n bytes.
var masks = func() (m [stride + 1][2]uint64) {
	for n := range m {
		m[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return m
}()

func hashTokens(hashes []uint64, folded []byte, edges []uint32) {
	for done := 0; ; done++ {
		if done += hashShortTokens(hashes[done:], folded, edges[2*done:]); done == len(hashes) {
			return
		}
		hashes[done] = Hash(view.String(folded[edges[2*done]:edges[2*done+1]]))
	}
}

// hashShortTokens stops at a long token: a loop without calls keeps its state in registers.
func hashShortTokens(hashes []uint64, folded []byte, edges []uint32) int {
	base := unsafe.Pointer(unsafe.SliceData(folded))
	spans := unsafe.Slice((*[2]uint32)(unsafe.Pointer(unsafe.SliceData(edges))), len(hashes))
	for i := range hashes {
		start := spans[i][0]
		size := spans[i][1] - start
		if size > stride {
			return i
		}
		hashes[i] = absorb(0, (*[stride]byte)(unsafe.Add(base, start)), &masks[size]) + uint64(size)
	}
	return len(hashes)
}

// Join overwrites the hashes of tokens with those of their shingles, and returns
// these. Width is from 1 to [MaxWidth].
func Join(tokens []uint64, width int) []uint64 {
	if len(tokens) == 0 {
		return tokens
	}
	width = max(1, min(width, len(tokens)))
	join(tokens, width)
	return tokens[:len(tokens)-width+1]
}

func joinGo(tokens []uint64, width int) {
	var window uint64
	for _, token := range tokens[:width] {
		window = bits.RotateLeft64(window, rotation) ^ token
	}
	entering := tokens[width:]
	shingles := tokens[:len(entering)]
	for i, leaving := range shingles {
		shingles[i] = mix(window)
		window = bits.RotateLeft64(window, rotation) ^ (bits.RotateLeft64(leaving, rotation*width) ^ entering[i])
	}
	tokens[len(shingles)] = mix(window)
}

func mix(window uint64) uint64 {
	window *= multiplier
	return window ^ window>>32
}
