package profile

import (
	"github.com/cespare/xxhash/v2"

	"github.com/hashloom/hashloom/placement/internal/engine"
)

// EnvoyMaglev is Envoy's MAGLEV, for members in name order.
func EnvoyMaglev(members []engine.Member, size int) *engine.Maglev {
	total := float64(totalWeight(members))
	most := float64(engine.HeaviestWeight(members)) / total
	return engine.NewMaglev(members, size, func(m engine.Member) engine.Walk {
		seeded := xxhash.NewWithSeed(1)
		_, _ = seeded.WriteString(m.Name)
		share := float64(m.Weight) / total
		return engine.Walk{
			Start: uint32(xxhash.Sum64String(m.Name) % uint64(size)),
			Skip:  uint32(seeded.Sum64()%uint64(size-1) + 1),
			Rounds: func(yield func(int) bool) {
				for round, target := 1, most; yield(round); target += most {
					// The quotient only skips rounds that are sure to fail the test.
					round = max(round+1, int(target/share)-1)
					for float64(round)*share < target {
						round++
					}
				}
			},
		}
	})
}
