package engine

// Jump is jump consistent hashing (Lamping and Veach, 2014). It numbers the
// members in their order, so only the last can leave cheaply.
type Jump struct {
	members   []ID
	runnersUp *Rendezvous
}

// NewJump numbers members of equal weight.
func NewJump(members []Member) *Jump {
	return &Jump{idsOf(members), NewRendezvous(members)}
}

// Owner implements Engine.
func (t *Jump) Owner(hash uint64) ID {
	var bucket uint64
	for count := uint64(len(t.members)); ; {
		hash = hash*2862933555777941757 + 1
		// The paper's floating-point step, in integers: the next bucket is
		// (bucket+1) * 2^31 / divisor. The last step needs no division.
		next, divisor := (bucket+1)<<31, hash>>33+1
		if next >= count*divisor {
			return t.members[bucket]
		}
		bucket = next / divisor
	}
}

// Prefer puts the owner first and the others in rendezvous order, so that a
// join displaces one copy at most.
func (t *Jump) Prefer(s *Scratch, hash uint64, n int) []ID {
	return s.putFirst(t.Owner(hash), t.runnersUp.Prefer(s, hash, n))
}

// Size implements Engine.
func (t *Jump) Size() int { return sizeOf(t.members) + t.runnersUp.Size() }
