// Package delta brings a file up to date with a newer version that is elsewhere,
// by rsync's method. The side with the old file sends its signature ([Sign]). The
// side with the new file answers with a delta ([ReadSignature], [Create]), from
// which the first side makes the new file ([Apply]).
//
// The formats are librsync's, so either side can be rdiff. A delta made here also
// carries a digest of the new file, which rdiff ignores and Apply checks. That
// catches damage and a wrong old file, but is no defence against forgery.
// docs/delta.md specifies the formats.
//
// All three steps stream, in linear time. Only Create needs memory that grows with
// the files: the signature, and up to 50 bytes for each of its blocks. A
// [Signature] is safe for concurrent use.
package delta

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hashloom/hashloom/delta/internal/blocksum"
)

// The errors that say what is wrong with an input. Test for them with [errors.Is].
var (
	ErrNotSignature = errors.New("this is not a signature")
	ErrNotDelta     = errors.New("this is not a delta")
	ErrDamaged      = errors.New("damaged or cut short")
	// ErrMismatch means that a delta does not fit the old file.
	ErrMismatch = errors.New("this is the wrong old file, or the delta or its signature was damaged")
)

// A Kind is a pair of weak and strong sums.
type Kind string

// The kinds of signature. librsync reads RabinKarp from version 2.2 and BLAKE2
// from 1.0. MD4 is unsafe for files that others can put data into.
const (
	RabinKarpBLAKE2 Kind = "rabinkarp-blake2"
	RabinKarpMD4    Kind = "rabinkarp-md4"
	RollsumBLAKE2   Kind = "rollsum-blake2"
	RollsumMD4      Kind = "rollsum-md4"
)

// sums is what a Kind stands for.
type sums struct {
	kind       Kind
	magic      uint32
	weak       blocksum.Weak
	weakBits   int // that count towards telling blocks apart
	strong     blocksum.Strong
	maxSumSize int
}

var kinds = []sums{
	{RabinKarpBLAKE2, 0x72730147, blocksum.RabinKarp{}, 32, blocksum.BLAKE2b, 32},
	{RabinKarpMD4, 0x72730146, blocksum.RabinKarp{}, 32, blocksum.MD4, 16},
	{RollsumBLAKE2, 0x72730137, blocksum.Rollsum{}, 16, blocksum.BLAKE2b, 32},
	{RollsumMD4, 0x72730136, blocksum.Rollsum{}, 16, blocksum.MD4, 16},
}

const (
	magicSize  = 4
	headerSize = 12 // of a signature
	weakSize   = 4
	deltaMagic = 0x72730236
)

// The commands of a delta. A field's width is 1<<w bytes.
const (
	opEnd          = 0x00
	maxShortLength = 0x40 // up to here, the command is a literal's length
	opLiteral      = 0x41 // + w of the length
	opCopy         = 0x45 // + 4 * w of the offset + w of the length
	opReserved     = 0x55
	widest         = 3
)

// The trailer follows the end command: a tag, whose last byte is the version, and
// the XXH3-128 of the new file.
const (
	trailerTag  = "hld\x01"
	trailerSize = len(trailerTag) + 16
)

// magicOf returns the number that a file starts with, or 0 if it is too short.
func magicOf(head []byte) uint32 {
	if len(head) < magicSize {
		return 0
	}
	return binary.BigEndian.Uint32(head)
}

func sumsWithMagic(magic uint32) (sums, bool) {
	for _, s := range kinds {
		if s.magic == magic {
			return s, true
		}
	}
	return sums{}, false
}

// wrongFile adds to err what a file that starts with head is instead.
func wrongFile(err error, head []byte) error {
	switch _, isSignature := sumsWithMagic(magicOf(head)); {
	case isSignature:
		return fmt.Errorf("%w but a signature", err)
	case magicOf(head) == deltaMagic:
		return fmt.Errorf("%w but a delta", err)
	case len(head) == 0:
		return fmt.Errorf("%w: it is empty", err)
	case len(head) < magicSize:
		return fmt.Errorf("%w, or it is cut short", err)
	}
	return fmt.Errorf("%w: it starts with %q", err, head[:magicSize])
}

func damaged(file, format string, args ...any) error {
	return fmt.Errorf("the %s is %w: %s", file, ErrDamaged, fmt.Sprintf(format, args...))
}
