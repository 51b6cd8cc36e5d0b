package chunk

import "math/bits"

const (
	lanes        = 8
	laneBytes    = 5 * wordBytes
	stretchBytes = lanes * laneBytes
	groupBytes   = 8
	wordBytes    = 64 * groupBytes // what a word of misses covers
	warmUpBytes  = 64
)

// A stretch is a part of the data in which a vector kernel has marked where cuts
// can be, without regard to where chunks start. The kernel hashes eight lanes side
// by side, each after a warm-up on the bytes before it, whose output comes first.
type stretch struct {
	// hashes holds the hash before each group of each lane.
	hashes [(warmUpBytes + laneBytes) / groupBytes][lanes]uint64
	// misses has a bit for each group of each lane, set if it cannot have a cut.
	misses     [1 + laneBytes/wordBytes][lanes]uint64
	start, end int
}

// mark makes s the stretch that starts at data[start], for masks that contain common.
func (s *stretch) mark(t *gearTables, data []byte, start int, common uint64) {
	s.start, s.end = start, start+stretchBytes
	var masks [groupBytes]uint64
	for i := range masks {
		masks[i] = common << i
	}
	markLanes(s, data[start-warmUpBytes:s.end], t, &masks)
}

// find returns the number of bytes from data[from] to the first cut up to data[to], or 0.
func (s *stretch) find(t *gearTables, data []byte, from, to int, mask uint64) int {
	first := uint(from - s.start)
	wanted := ^uint64(0) << (first % wordBytes / groupBytes)
	for word := first / wordBytes; word*wordBytes < uint(to-s.start); word++ {
		lane, row := word/(laneBytes/wordBytes), word%(laneBytes/wordBytes)
		for marks := wanted &^ s.misses[1+row][lane]; marks != 0; marks &= marks - 1 {
			group := uint(bits.TrailingZeros64(marks))
			hash := s.hashes[(warmUpBytes+row*wordBytes)/groupBytes+group][lane]
			at := s.start + int(word*wordBytes+group*groupBytes)
			for i, b := range (*[groupBytes]byte)(data[at:]) {
				if hash = hash<<1 + t.shifted[0][b]; hash&mask == 0 && at+i >= from && at+i < to {
					return at + i + 1 - from
				}
			}
		}
		wanted = ^uint64(0)
	}
	return 0
}
