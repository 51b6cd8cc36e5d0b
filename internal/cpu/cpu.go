// Package cpu chooses, once for the whole program, which version of the vector
// kernels runs.
package cpu

import "iter"

// A Path is one version of the kernels. A CPU that runs one runs those below it.
type Path uint8

// The paths, from the one that runs everywhere to the fastest.
const (
	Plain  Path = iota
	AVX2        // with BMI1 and BMI2
	AVX512      // the F, DQ, BW and VL subsets
)

// Active is the path that kernels take. Only tests and benchmarks change it.
var Active = best()

func (p Path) String() string { return [...]string{"plain Go", "AVX2", "AVX-512"}[p] }

// Paths makes each path that this CPU runs the active one in turn, for tests
// and benchmarks. No other goroutine may call a kernel meanwhile.
func Paths() iter.Seq[Path] {
	return func(yield func(Path) bool) {
		defer func() { Active = best() }()
		for Active = Plain; yield(Active) && Active < best(); {
			Active++
		}
	}
}
