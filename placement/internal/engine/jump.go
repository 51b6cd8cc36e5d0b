package engine

import "github.com/hashloom/hashloom/internal/jump"

// Jump is jump consistent hashing. It numbers the members in their order, so only
// the last can leave cheaply.
type Jump struct {
	members   []ID
	runnersUp *Rendezvous
}

// NewJump numbers members of equal weight.
func NewJump(members []Member) *Jump {
	return &Jump{idsOf(members), NewRendezvous(members)}
}

// Owner implements Engine.
func (t *Jump) Owner(hash uint64) ID { return t.members[jump.Bucket(hash, len(t.members))] }

// Prefer puts the owner first and the others in rendezvous order, so that a
// join displaces one copy at most.
func (t *Jump) Prefer(s *Scratch, hash uint64, n int) []ID {
	return s.putFirst(t.Owner(hash), t.runnersUp.Prefer(s, hash, n))
}

// Size implements Engine.
func (t *Jump) Size() int { return sizeOf(t.members) + t.runnersUp.Size() }
