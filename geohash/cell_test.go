package geohash_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hashloom/hashloom/geohash"
	"github.com/hashloom/hashloom/internal/cpu"
	"github.com/hashloom/hashloom/internal/testenv"
)

// degrees draws from all over an axis, and often on or beside the edge of a cell.
func degrees(limit float64) *rapid.Generator[float64] {
	return rapid.Custom(func(t *rapid.T) float64 {
		bits := rapid.SampledFrom([]int{0, 1, 3, 8, 20, 31}).Draw(t, "bits")
		edge := limit * float64(rapid.Int64Range(-1<<bits, 1<<bits).Draw(t, "edge")) / float64(int64(1)<<bits)
		near := []float64{edge, math.Nextafter(edge, 999), math.Nextafter(edge, -999), edge + rapid.Float64Range(-2, 2).Draw(t, "offset")}
		return max(-limit, min(limit, rapid.SampledFrom(near).Draw(t, "degrees")))
	})
}

var anyPoint = rapid.Custom(func(t *rapid.T) geohash.Point {
	return geohash.Point{Lat: degrees(90).Draw(t, "lat"), Lon: degrees(180).Draw(t, "lon")}
})

// bisect is the definition: it halves the map, longitude first.
func bisect(p geohash.Point, bits int) (hash uint64, box geohash.Box) {
	box = geohash.Box{South: -90, West: -180, North: 90, East: 180}
	for bit := range bits {
		value, low, high := p.Lon, &box.West, &box.East
		if bit%2 == 1 {
			value, low, high = p.Lat, &box.South, &box.North
		}
		if middle := (*low + *high) / 2; value >= middle {
			hash, *low = hash<<1|1, middle
		} else {
			hash, *high = hash<<1, middle
		}
	}
	return hash, box
}

func TestKnownCodecAgainstBisection(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		p := anyPoint.Draw(t, "point")
		key, _ := bisect(p, geohash.MaxBits)
		for path := range cpu.Paths() {
			testenv.Equal(t, path.String(), testenv.Must(geohash.EncodeInt(p.Lat, p.Lon)), key)
		}
		for bits := range geohash.MaxBits + 1 {
			hash, box := bisect(p, bits)
			cell, centre := testenv.Must(geohash.CellAt(p, bits)), geohash.Point{Lat: (box.South + box.North) / 2, Lon: (box.West + box.East) / 2}
			first, last := cell.Keys()
			testenv.Equal(t, "hash", []uint64{cell.Int(), key >> (64 - bits), first >> (64 - bits), last - first}, []uint64{hash, hash, hash, math.MaxUint64 >> bits})
			testenv.Equal(t, "box", cell.Box(), box)
			testenv.Equal(t, "centre", cell.Centre(), centre)
			testenv.Equal(t, "FromInt", testenv.Must(geohash.FromInt(hash, bits)), cell)
			if bits == geohash.MaxBits {
				testenv.Equal(t, "DecodeInt", geohash.DecodeInt(key), centre)
			}
			if bits == 0 || bits%5 != 0 {
				continue
			}
			var chars []byte
			for shift := bits - 5; shift >= 0; shift -= 5 {
				chars = append(chars, "0123456789bcdefghjkmnpqrstuvwxyz"[hash>>shift%32])
			}
			text := string(chars)
			testenv.Equal(t, "text", []string{testenv.Must(geohash.Encode(p.Lat, p.Lon, bits/5)), cell.String()}, []string{text, text})
			testenv.Equal(t, "Parse", testenv.Must(geohash.Parse(strings.ToUpper(text))), cell)
			testenv.Equal(t, "Decode", testenv.Must(geohash.DecodeBytes([]byte(text))), centre)
		}
	})
}

func TestKnownHashesAtTheEdges(t *testing.T) {
	for p, want := range map[[2]float64]string{
		{57.64911, 10.40744}: "u4pruydqqvj8", {90, 0}: "upbpbpbpbpbp", {math.Nextafter(90, 0), 0}: "upbpbpbpbpbp",
		{0, 180}: "xbpbpbpbpbpb", {90, 180}: "zzzzzzzzzzzz", {-90, -180}: "000000000000", {-1e-20, -1e-20}: "7zzzzzzzzzzz",
		{math.Copysign(0, -1), 0}: "s00000000000",
	} {
		testenv.Equal(t, "hash", testenv.Must(geohash.Encode(p[0], p[1], 12)), want)
	}
}

func TestKnownRedisScores(t *testing.T) {
	for p, want := range map[[2]float64]float64{{57.64911, 10.40744}: 3681059750050666, {0, 180}: 10133099161583616, {85.05112878, 0}: 6755399441055744} {
		testenv.Equal(t, "score", testenv.Must(geohash.RedisScore(p[0], p[1])), want)
		back := testenv.Must(geohash.FromRedisScore(want))
		testenv.Equal(t, "within a metre", geohash.Distance(back, geohash.Point{Lat: p[0], Lon: p[1]}) < 1, true)
	}
}

func TestNeighbors(t *testing.T) {
	for hash, want := range map[string]string{"xzrbx": "xzrbz,8p20b,8p208,8p202,xzrbr,xzrbq,xzrbw,xzrby", "U": ",,v,t,s,e,g,", "0": "2,3,1,,,,p,r"} {
		neighbors := testenv.Must(geohash.Neighbors(hash))
		testenv.Equal(t, hash, strings.Join(neighbors[:], ","), want)
	}
	testenv.Check(t, func(t *rapid.T) {
		cell := testenv.Must(geohash.CellAt(anyPoint.Draw(t, "point"), rapid.IntRange(0, 64).Draw(t, "bits")))
		box, centre := cell.Box(), cell.Centre()
		for d := range geohash.Direction(8) {
			step := func(forth, back string) float64 {
				return float64(strings.Count(d.String(), forth) - strings.Count(d.String(), back))
			}
			want, err := geohash.CellAt(geohash.Point{
				Lat: centre.Lat + step("N", "S")*(box.North-box.South),
				Lon: math.Remainder(centre.Lon+step("E", "W")*(box.East-box.West), 360),
			}, cell.Bits())
			got, exists := cell.Neighbor(d)
			testenv.Equal(t, "exists", exists, err == nil)
			testenv.Equal(t, d.String(), got, want)
		}
	})
}

func TestParentsAndChildren(t *testing.T) {
	for _, hash := range []string{"u4", "zz"} {
		cell, children := testenv.Must(geohash.Parse(hash)), ""
		for child := range cell.Children(cell.Bits() + geohash.CharBits) {
			testenv.Equal(t, "parent", child.Parent(cell.Bits()), cell)
			children += strings.TrimPrefix(child.String(), hash)
		}
		testenv.Equal(t, "children", children, "0123456789bcdefghjkmnpqrstuvwxyz")
	}
	testenv.Equal(t, "the map's own", slices.Collect(geohash.Cell{}.Children(0)), []geohash.Cell{{}})
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadInput(t *testing.T) {
	for want, err := range map[string]error{
		"look swapped":                     errorOf(geohash.Encode(-118, 34, 5)),
		"latitude 91 is not":               errorOf(geohash.EncodeInt(91, 100)),
		"longitude 181 is not":             errorOf(geohash.CellAt(geohash.Point{Lon: 181}, 5)),
		"latitude NaN":                     errorOf(geohash.Encode(math.NaN(), 0, 5)),
		"longitude +Inf":                   errorOf(geohash.EncodeInt(0, math.Inf(1))),
		"1 to 12 characters, not 13":       errorOf(geohash.Encode(0, 0, 13)),
		"14 characters; the limit is 12":   errorOf(geohash.Decode("u4pruydqqvj8bb")),
		"the character 'a'":                errorOf(geohash.Decode("u4pra")),
		"the character 'é'":                errorOf(geohash.Neighbors("é")),
		"empty":                            errorOf(geohash.Parse("")),
		"does not fit in 3 bits":           errorOf(geohash.FromInt(8, 3)),
		"score takes latitudes":            errorOf(geohash.RedisScore(85.06, 0)),
		"not the score":                    errorOf(geohash.FromRedisScore(0.5)),
		"longitude NaN is not from -180 t": errorOf(geohash.NewIndex([]geohash.Point{{}, {Lon: math.NaN()}})),
		"is above its north":               errorOf(geohash.Cover(geohash.Box{South: 1}, geohash.CoverConfig{})),
		"a radius must be":                 errorOf(geohash.Cover(geohash.Circle{Metres: -1}, geohash.CoverConfig{})),
		"lower the precision":              errorOf(geohash.Cover(geohash.Box{North: 0.1, East: 0.1}, geohash.CoverConfig{Bits: 64})),
	} {
		testenv.ErrorHas(t, err, want)
	}
	for range cpu.Paths() {
		for _, lon := range []float64{math.Nextafter(180, 999), math.Nextafter(-180, -999), 540, 1e300, -1e300, math.Inf(-1), math.NaN()} {
			testenv.ErrorHas(t, errorOf(geohash.EncodeInt(0, lon)), "longitude")
			testenv.ErrorHas(t, errorOf(geohash.Encode(lon/2, 100, 12)), "latitude")
		}
	}
}

func TestCodecDoesNotAllocate(t *testing.T) {
	testenv.NoAllocs(t, "encoding and decoding", func() {
		var buffer [geohash.MaxChars]byte
		testenv.Must(geohash.DecodeBytes(testenv.Must(geohash.AppendEncode(buffer[:0], 1, 2, 9))))
	})
}

func FuzzParse(f *testing.F) {
	f.Add("u4PRU")
	f.Fuzz(func(t *testing.T, hash string) {
		if cell, err := geohash.Parse(hash); err == nil {
			testenv.Equal(t, strconv.Quote(hash), cell.String(), strings.ToLower(hash))
		}
	})
}
