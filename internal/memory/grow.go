package memory

import "unsafe"

// Grow is [slices.Grow] for a buffer that is used again and again. Each new array
// costs page faults, so it grows in few steps, and soon onto huge pages.
func Grow[T any](buffer []T, n int) []T {
	if n <= cap(buffer)-len(buffer) {
		return buffer
	}
	size, room := int(unsafe.Sizeof(*new(T))), max(len(buffer)+n, 2*cap(buffer))
	if room*size > large/8 {
		room = max(room, large/size+1)
	}
	return append(Make[T](room)[:0], buffer...)
}
