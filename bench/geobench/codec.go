package geobench

import (
	peer "github.com/mmcloughlin/geohash"

	"github.com/hashloom/hashloom/bench/harness"
	"github.com/hashloom/hashloom/geohash"
)

func codec(s *harness.Suite, points []geohash.Point) {
	hashes := make([]string, len(points))
	for i, p := range points {
		hashes[i] = harness.Must(geohash.Encode(p.Lat, p.Lon, geohash.MaxChars))
	}
	race(s, "encode text into a buffer", 3, points, encodeText, peerEncodeText)
	race(s, "encode text as a string", 0, points, encodeString, peerEncodeText)
	race(s, "encode integer", 0.77, points, encodeInt, peerEncodeInt)
	race(s, "decode text", 2, hashes, decode, peerDecode)
	race(s, "neighbours of text", 3, hashes, neighbors, peerNeighbors)
}

func race[T any](s *harness.Suite, row string, target float64, inputs []T, ours, theirs func([]T) int) {
	s.Race(row, func() harness.Loop { return harness.Over(inputs, ours) },
		harness.Peer{Name: "mmcloughlin/geohash", Target: target, Loop: func() harness.Loop { return harness.Over(inputs, theirs) }})
}

func encodeText(points []geohash.Point) (sum int) {
	buffer := make([]byte, 0, geohash.MaxChars)
	for _, p := range points {
		sum += len(harness.Must(geohash.AppendEncode(buffer, p.Lat, p.Lon, geohash.MaxChars)))
	}
	return sum
}

func encodeString(points []geohash.Point) (sum int) {
	for _, p := range points {
		sum += len(harness.Must(geohash.Encode(p.Lat, p.Lon, geohash.MaxChars)))
	}
	return sum
}

// peerEncodeText makes a string, since the peer has no call that fills a buffer.
func peerEncodeText(points []geohash.Point) (sum int) {
	for _, p := range points {
		sum += len(peer.Encode(p.Lat, p.Lon))
	}
	return sum
}

func encodeInt(points []geohash.Point) (sum int) {
	for _, p := range points {
		sum += int(harness.Must(geohash.EncodeInt(p.Lat, p.Lon)))
	}
	return sum
}

func peerEncodeInt(points []geohash.Point) (sum int) {
	for _, p := range points {
		sum += int(peer.EncodeInt(p.Lat, p.Lon))
	}
	return sum
}

func decode(hashes []string) int {
	var sum float64
	for _, hash := range hashes {
		p := harness.Must(geohash.Decode(hash))
		sum += p.Lat + p.Lon
	}
	return int(sum)
}

// peerDecode takes the centre, which spares the peer the rounding that its Decode does.
func peerDecode(hashes []string) int {
	var sum float64
	for _, hash := range hashes {
		lat, lon := peer.DecodeCenter(hash)
		sum += lat + lon
	}
	return int(sum)
}

func neighbors(hashes []string) (sum int) {
	for _, hash := range hashes {
		sum += len(harness.Must(geohash.Neighbors(hash))[geohash.East])
	}
	return sum
}

func peerNeighbors(hashes []string) (sum int) {
	for _, hash := range hashes {
		sum += len(peer.Neighbors(hash)[peer.East])
	}
	return sum
}
