package engine

import (
	"encoding/binary"
	"iter"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/hashloom/hashloom/internal/view"
)

// Concatenated is the contest in which a member draws XXH64 of its name, a
// separator and the key. Alone among the engines it needs the key, not a hash.
type Concatenated struct {
	prefixes []string
	longest  int
	members  []ID
	contest
}

// NewConcatenated prepares the contest among members of equal weight.
func NewConcatenated(members []Member, separator string) *Concatenated {
	c := &Concatenated{members: idsOf(members), contest: newContest(members)}
	for _, m := range members {
		c.prefixes = append(c.prefixes, m.Name+separator)
		c.longest = max(c.longest, len(m.Name)+len(separator))
	}
	return c
}

// lanes is how many texts are laid out before any is hashed. Reading bytes just
// after writing them in other pieces stalls the CPU.
const lanes = 8

var laneBuffers = sync.Pool{New: func() any { return new([]byte) }}

// draws yields each member's seat and draw.
func (c *Concatenated) draws(buffer *[]byte, key string) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		width := c.longest + len(key)
		*buffer = slices.Grow((*buffer)[:0], lanes*width)
		text := (*buffer)[:lanes*width]
		for lane := range lanes {
			copy(text[lane*width+c.longest:], key)
		}
		for first := 0; first < len(c.prefixes); first += lanes {
			group := c.prefixes[first:min(first+lanes, len(c.prefixes))]
			for lane, prefix := range group {
				copy(text[lane*width+c.longest-len(prefix):], prefix)
			}
			for lane, prefix := range group {
				if !yield(first+lane, xxhash.Sum64(text[lane*width+c.longest-len(prefix):(lane+1)*width])) {
					return
				}
			}
		}
	}
}

// OwnerOfKey returns the member that owns key.
func (c *Concatenated) OwnerOfKey(key string) ID {
	var winner ID
	var highest uint64
	buffer := laneBuffers.Get().(*[]byte)
	for seat, draw := range c.draws(buffer, key) {
		if id := c.members[seat]; draw > highest || seat == 0 {
			winner, highest = id, draw
		}
	}
	laneBuffers.Put(buffer)
	return winner
}

// Owner takes the bytes of hash as the key.
func (c *Concatenated) Owner(hash uint64) ID {
	var key [8]byte
	binary.LittleEndian.PutUint64(key[:], hash)
	return c.OwnerOfKey(view.String(key[:]))
}

// Prefer orders members by their draws for s.Key.
func (c *Concatenated) Prefer(s *Scratch, _ uint64, n int) []ID {
	buffer := laneBuffers.Get().(*[]byte)
	defer laneBuffers.Put(buffer)
	return c.rank(s, n, func(entrants []entrant, b bar) []entrant {
		for seat, draw := range c.draws(buffer, view.String(s.Key)) {
			if b.admits(draw, 1) {
				entrants = append(entrants, c.entrant(draw, 1, c.members[seat], seat))
			}
		}
		return entrants
	})
}

// Size implements Engine.
func (c *Concatenated) Size() int {
	return sizeOf(c.prefixes) + len(c.prefixes)*c.longest + sizeOf(c.members)
}
