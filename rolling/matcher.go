package rolling

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/hashloom/hashloom/internal/stream"
	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/rolling/internal/automaton"
	"github.com/hashloom/hashloom/rolling/internal/sieve"
)

// MaxPatternBytes is the limit on the total length of a matcher's patterns.
const MaxPatternBytes = 1 << 30

const (
	// Text is searched in pieces, which bounds the matches held for sorting.
	pieceBytes = 64 << 10
	// The sieves may spend this many steps on each byte of a piece.
	stepsPerByte = 2
)

// A Matcher finds many patterns at once. It compares the bytes wherever a hash
// matches, so it never reports a false match. Where those comparisons would take
// more than linear time, it goes over to an automaton, built on first need.
type Matcher struct {
	patterns  []string
	longest   int
	sieves    []*sieve.Sieve
	automaton func() *automaton.Automaton
}

// A Match is an occurrence of a pattern at the bytes from Start up to End.
type Match struct {
	// Pattern is an index into the list given to [NewMatcher]: the first, if the
	// pattern is repeated.
	Pattern    int
	Start, End int64
}

// NewMatcher returns a matcher for the patterns, which may hold any bytes but
// must not be empty.
func NewMatcher(patterns []string) (*Matcher, error) {
	m := &Matcher{patterns: slices.Clone(patterns)}
	var classes [len(sieve.Classes)][]int32
	seen, total := make(map[string]struct{}, len(patterns)), 0
	for i, pattern := range patterns {
		if pattern == "" {
			return nil, fmt.Errorf("pattern %d is empty", i)
		}
		if total += len(pattern); total > MaxPatternBytes {
			return nil, fmt.Errorf("the patterns are longer in all than the limit of %d MiB", MaxPatternBytes>>20)
		}
		if _, repeated := seen[pattern]; !repeated {
			seen[pattern] = struct{}{}
			above, _ := slices.BinarySearch(sieve.Classes[:], len(pattern)+1)
			classes[above-1] = append(classes[above-1], int32(i))
			m.longest = max(m.longest, len(pattern))
		}
	}
	for _, members := range classes {
		if len(members) > 0 {
			m.sieves = append(m.sieves, sieve.New(m.patterns, members))
		}
	}
	m.automaton = sync.OnceValue(func() *automaton.Automaton { return automaton.New(m.patterns, slices.Concat(classes[:]...)) })
	return m, nil
}

// budget returns the steps that the sieves may spend on text.
func budget(text []byte) int { return stepsPerByte*len(text) + 64 }

// All yields every occurrence in text, overlapping ones too, in order of their
// ends and the longest first.
func (m *Matcher) All(text []byte) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		s := search{Matcher: m, yield: yield}
		for done := 0; done < len(text); done += m.pieceSize() {
			kept := m.overlap(done)
			if !s.piece(text[done-kept:min(done+m.pieceSize(), len(text))], kept) {
				return
			}
		}
	}
}

// Read is [Matcher.All] for a stream, in memory that does not grow with it. It
// reads 64 KiB or more at a time. An error is the last thing that it yields.
func (m *Matcher) Read(ctx context.Context, r io.Reader) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		s := search{Matcher: m, yield: func(match Match) bool { return yield(match, nil) }}
		var buffer []byte
		for ended := false; !ended; {
			kept := copy(buffer, buffer[len(buffer)-m.overlap(len(buffer)):])
			var err error
			buffer, ended, err = stream.Fill(r, buffer[:kept], kept+m.pieceSize())
			if !s.piece(buffer, kept) {
				return
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(Match{}, err)
				return
			}
		}
	}
}

func (m *Matcher) pieceSize() int { return max(pieceBytes, 4*m.longest) }

// overlap returns how many of the bytes before a piece can be part of its matches.
func (m *Matcher) overlap(available int) int { return min(available, max(m.longest-1, 0)) }

// A search yields the matches of one text, piece by piece.
type search struct {
	*Matcher
	yield   func(Match) bool
	done    int64
	matches []Match
}

// piece yields the matches that end after the first kept bytes of text, which the
// last piece had too, and reports whether to go on.
func (s *search) piece(text []byte, kept int) bool {
	origin := s.done - int64(kept)
	s.done, s.matches = origin+int64(len(text)), s.matches[:0]
	match := func(end, pattern int) Match {
		return Match{pattern, origin + int64(end-len(s.patterns[pattern])), origin + int64(end)}
	}
	left := budget(text)
	for _, sieve := range s.sieves {
		left = sieve.Scan(view.String(text), left, func(start, pattern int) int {
			if end := start + len(s.patterns[pattern]); end > kept {
				s.matches = append(s.matches, match(end, pattern))
			}
			return 0
		})
	}
	if left < 0 {
		return s.automaton().Scan(text, func(end, pattern int) bool { return end <= kept || s.yield(match(end, pattern)) })
	}
	slices.SortFunc(s.matches, func(a, b Match) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	for _, match := range s.matches {
		if !s.yield(match) {
			return false
		}
	}
	return true
}
