package sieve

import (
	"slices"
	"sort"
	"strings"
)

// A bucket with more patterns than this is searched in order. Paths and URLs crowd, since
// they start alike.
const crowded = 8

// arrange sorts a crowded bucket, and links each pattern to the longest that starts it.
func (s *Sieve) arrange(bucket []entry) {
	slices.SortFunc(bucket, func(a, b entry) int { return strings.Compare(s.patterns[a.pattern], s.patterns[b.pattern]) })
	for i := range bucket {
		at := int32(i - 1)
		for at >= 0 && !strings.HasPrefix(s.patterns[bucket[i].pattern], s.patterns[bucket[at].pattern]) {
			at = bucket[at].shorter
		}
		bucket[i].shorter = at
	}
}

// compareCrowd is compare for an arranged bucket. Any pattern that starts the text
// also starts the last one that sorts no later than the text.
func (s *Sieve) compareCrowd(bucket []entry, text string, start, budget int, found func(int, int) int) (resume, left int) {
	rest := text[start:]
	charged := func(at int) string {
		pattern := s.patterns[bucket[at].pattern]
		budget -= 1 + len(pattern)/32
		return pattern
	}
	at := sort.Search(len(bucket), func(at int) bool { return charged(at) > rest }) - 1
	for ; at >= 0 && budget >= 0 && resume <= start; at = int(bucket[at].shorter) {
		if strings.HasPrefix(rest, charged(at)) {
			resume = found(start, int(bucket[at].pattern))
		}
	}
	return resume, budget
}
