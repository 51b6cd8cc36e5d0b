//go:build !purego

package chunk

import "github.com/hashloom/hashloom/internal/cpu"

func canMark() bool { return cpu.VBMI() }

func markLanes(s *stretch, data []byte, t *gearTables, masks *[groupBytes]uint64) {
	markAVX512(&data[0], laneBytes, &t.planes, masks, &s.hashes[0], &s.misses[0])
}
