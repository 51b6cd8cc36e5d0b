//go:build !purego

package minhash

import "github.com/hashloom/hashloom/internal/cpu"

// lowerVector does what lower does for the first values, and returns their number.
func lowerVector(values, a, b []uint32, hashes []uint64) (done int) {
	for ; cpu.Active == cpu.AVX512 && done+128 <= len(values); done += 128 {
		lowerAVX512((*[128]uint32)(values[done:]), (*[128]uint32)(a[done:]), (*[128]uint32)(b[done:]), hashes)
	}
	for ; cpu.Active >= cpu.AVX2 && done+32 <= len(values); done += 32 {
		lowerAVX2((*[32]uint32)(values[done:]), (*[32]uint32)(a[done:]), (*[32]uint32)(b[done:]), hashes)
	}
	return done
}

// compactVector makes the bytes of the first values, and returns their number.
func compactVector(out []byte, values []uint32) (done int) {
	if cpu.Active == cpu.AVX512 && len(values) >= 16 {
		done = len(values) &^ 15
		compactAVX512(&out[0], values[:done], compactMultiplier)
	}
	return done
}

// skipOthers counts some of the first slots that are neither empty nor of the tag,
// without the branch that a loop would mispredict. It leaves at least one.
func skipOthers(slots []uint32, tag, span uint32) int {
	if cpu.Active == cpu.Plain || len(slots) <= probeSlots {
		return 0
	}
	return skipAVX2(&slots[0], tag, -span)
}
