package rolling

import (
	"bytes"
	"iter"
	"strings"

	"github.com/hashloom/hashloom/internal/view"
	"github.com/hashloom/hashloom/rolling/internal/sieve"
)

// Lines yields the lines of text that hold a pattern, each with its line end if
// it has one. It is faster than [Matcher.All] where lines have many matches.
func (m *Matcher) Lines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := lineSearch{Matcher: m}
		for rest := text; len(rest) > 0; rest = rest[len(s.text):] {
			s.search(rest[:lineEnd(rest, min(pieceBytes, len(rest)-1))])
			for _, line := range s.lines {
				if !yield(s.text[line.start:line.end]) {
					return
				}
			}
		}
	}
}

type span struct{ start, end int }

// A lineSearch lists the matching lines of a piece of text.
type lineSearch struct {
	*Matcher
	text         []byte
	lines, spare []span
	budget       int
}

func (s *lineSearch) search(text []byte) {
	s.text, s.lines, s.budget = text, s.lines[:0], budget(text)
	// Each sieve looks only between the lines that those before it found.
	for _, sieve := range s.sieves {
		known, from := s.lines, 0
		s.lines, s.spare = s.spare[:0], known
		for _, line := range known {
			s.sift(sieve, from, line.start)
			s.lines, from = append(s.lines, line), line.end
		}
		s.sift(sieve, from, len(text))
	}
	if s.budget >= 0 {
		return
	}
	s.lines = s.lines[:0]
	a, end := s.automaton(), 0
	for line := range bytes.Lines(text) {
		if end += len(line); !a.Scan(line, func(int, int) bool { return false }) {
			s.lines = append(s.lines, span{end - len(line), end})
		}
	}
}

func (s *lineSearch) sift(sieve *sieve.Sieve, from, to int) {
	if from == to {
		return
	}
	text := s.text[from:to]
	s.budget = sieve.Scan(view.String(text), s.budget, func(start, pattern int) int {
		if p := s.patterns[pattern]; strings.Contains(p[:len(p)-1], "\n") {
			return 0
		}
		end := lineEnd(text, start)
		s.lines = append(s.lines, span{from + bytes.LastIndexByte(text[:start], '\n') + 1, from + end})
		return end
	})
}

// lineEnd returns the end of the line that text[at] is in.
func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}
