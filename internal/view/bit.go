package view

// Bit returns a condition as 1 or 0. It compiles to no branch.
func Bit[N int | uint | uint64 | float64](condition bool) N {
	if condition {
		return 1
	}
	return 0
}
