package profile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashloom/hashloom/placement/internal/engine"
	"github.com/hashloom/hashloom/placement/internal/keyhash"
)

// SlotsLabel is the label in which a node lists its slots of a Redis cluster.
const SlotsLabel = "slots"

const redisSlots = 16384

// slotRing is a ring whose hashes are slots, with a point at the end of each run.
type slotRing struct{ *engine.Ring }

func (slotRing) SlotCount() int                 { return redisSlots }
func (slotRing) Slot(hash uint64) int           { return int(hash) }
func (r slotRing) SlotOwner(slot int) engine.ID { return r.Owner(uint64(slot)) }

// RedisCluster gives members the slots that their labels list or, if none has
// any, those that redis-cli deals to a new cluster.
func RedisCluster(members []engine.Member) (engine.Engine, error) {
	assign := dealtSlots
	if slices.ContainsFunc(members, func(m engine.Member) bool { return m.Labels[SlotsLabel] != "" }) {
		assign = listedSlots
	}
	ends, err := assign(members)
	if err != nil {
		return nil, err
	}
	return slotRing{engine.NewRing(members, ends, keyhash.RedisSlot.Bits())}, nil
}

func dealtSlots(members []engine.Member) (ends []engine.Point, err error) {
	each := redisSlots / float32(len(members))
	var cursor float32
	first := 0
	for i, m := range members {
		if first >= redisSlots {
			return nil, fmt.Errorf("the %d slots of a Redis cluster cannot be dealt to %d nodes", redisSlots, len(members))
		}
		cursor += each
		last := int(math.Round(float64(cursor - 1)))
		if i == len(members)-1 || last >= redisSlots {
			last = redisSlots - 1
		}
		last = max(last, first)
		ends, first = append(ends, engine.Point{Hash: uint64(last), Owner: m.ID}), last+1
	}
	return ends, nil
}

func listedSlots(members []engine.Member) (ends []engine.Point, err error) {
	owners := make([]*engine.Member, redisSlots)
	for i := range members {
		m := &members[i]
		for run := range strings.FieldsFuncSeq(m.Labels[SlotsLabel], func(r rune) bool { return r == ',' || r == ' ' }) {
			first, last, ok := parseRun(run)
			if !ok {
				return nil, &engine.MemberError{ID: m.ID, Err: fmt.Errorf("%.40q is not a slot or a range of slots from 0 to %d", run, redisSlots-1)}
			}
			for slot := first; slot <= last; slot++ {
				if owners[slot] != nil {
					return nil, &engine.MemberError{ID: m.ID, Err: fmt.Errorf("slot %d belongs to %q already", slot, owners[slot].Name)}
				}
				owners[slot] = m
			}
			ends = append(ends, engine.Point{Hash: uint64(last), Owner: m.ID})
		}
	}
	if orphan := slices.Index(owners, nil); orphan >= 0 {
		return nil, fmt.Errorf("slot %d has no owner; a slot table must cover all %d", orphan, redisSlots)
	}
	return ends, nil
}

// parseRun reads "7" or "7-9".
func parseRun(run string) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(run, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	return first, last, firstErr == nil && lastErr == nil && first <= last && last < redisSlots
}
