//go:build !purego

package engine

import (
	"math"

	"github.com/hashloom/hashloom/internal/cpu"
)

func (sh shape) mark(marks []byte, blocks []seatBlock, foldedSlot uint32, reach float32) {
	if cpu.Active == cpu.Plain {
		sh.markGo(marks, blocks, foldedSlot, reach)
	} else {
		markAVX2(marks, &blocks[0].scrambles[0], foldedSlot, sh.mask, uint32(sh.half), math.Float32bits(reach))
	}
}
