package engine

// Modulo gives a hash to the member whose place in the list is the hash modulo
// their number.
type Modulo struct{ members []ID }

// NewModulo numbers members of equal weight.
func NewModulo(members []Member) *Modulo { return &Modulo{idsOf(members)} }

// Slot implements Slotted.
func (t *Modulo) Slot(hash uint64) int { return int(hash % uint64(len(t.members))) }

// Owner implements Engine.
func (t *Modulo) Owner(hash uint64) ID { return t.members[t.Slot(hash)] }

// Prefer follows the list from the owner on.
func (t *Modulo) Prefer(s *Scratch, hash uint64, n int) []ID {
	rest := t.members[t.Slot(hash):]
	rest = rest[:min(n, len(rest))]
	s.order = append(append(s.order[:0], rest...), t.members[:n-len(rest)]...)
	return s.order
}

// SlotCount implements Slotted.
func (t *Modulo) SlotCount() int { return len(t.members) }

// SlotOwner implements Slotted.
func (t *Modulo) SlotOwner(slot int) ID { return t.members[slot] }

// Size implements Engine.
func (t *Modulo) Size() int { return sizeOf(t.members) }
