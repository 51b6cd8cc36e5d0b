package placement

import (
	"cmp"
	"fmt"
	"math/big"
	"unicode"
)

// Limits on the size of a table.
const (
	MinSlotBits  = 8
	MaxSlotBits  = 24
	MaxPoints    = 1 << 24 // on one ring
	MaxTableSize = 5_000_011
)

// Config chooses an algorithm and its parameters. The zero value is a good
// default. Every field decides owners, so all who route must agree on them, and
// it is an error to set one that the algorithm does not use.
type Config struct {
	// Algorithm is [Slots] if empty.
	Algorithm Algorithm `json:"algorithm"`
	// SlotBits gives a [Slots] table 2^SlotBits slots of two bytes. The default,
	// 18, suits up to 1,000 nodes; take 20 if there will be more.
	SlotBits int `json:"slot_bits,omitempty"`
	// VNodes is the number of ring points for each unit of weight. The default
	// is 100 for [Ring] and [Dapr], and 50 for [Groupcache].
	VNodes int `json:"vnodes,omitempty"`
	// TableSize is the number of cells for [Maglev] and [EnvoyMaglev]: a prime,
	// best over 100 times the number of nodes. The default is 65,537.
	TableSize int `json:"table_size,omitempty"`
	// HashTag is two bytes, such as "{}", for [Ketama] and [Twemproxy]. Where a key
	// has something between them, only that is hashed.
	HashTag string `json:"hash_tag,omitempty"`
	// MinRingSize and MaxRingSize bound the points of an [EnvoyRing]. The defaults
	// are 1,024 and 8,388,608.
	MinRingSize int `json:"min_ring_size,omitempty"`
	MaxRingSize int `json:"max_ring_size,omitempty"`
}

// Validate returns the error that [New] would for a bad configuration, whatever the nodes.
func (c Config) Validate() error {
	_, _, err := c.resolve()
	return err
}

// resolve checks c and fills in its defaults.
func (c Config) resolve() (Config, *scheme, error) {
	c.Algorithm = cmp.Or(c.Algorithm, Slots)
	s, err := schemeOf(c.Algorithm)
	if err != nil {
		return Config{}, nil, err
	}
	for _, p := range []struct {
		name               string
		value              *int
		fallback, min, max int
	}{
		{"slot bits", &c.SlotBits, s.defaults.SlotBits, MinSlotBits, MaxSlotBits},
		{"vnodes", &c.VNodes, s.defaults.VNodes, 1, MaxPoints},
		{"table size", &c.TableSize, s.defaults.TableSize, 2, MaxTableSize},
		{"min ring size", &c.MinRingSize, s.defaults.MinRingSize, 1, maxEnvoyRing},
		{"max ring size", &c.MaxRingSize, s.defaults.MaxRingSize, 1, maxEnvoyRing},
	} {
		switch {
		case *p.value == 0:
			*p.value = p.fallback
		case p.fallback == 0:
			return Config{}, nil, fmt.Errorf("%s takes no %s", c.Algorithm, p.name)
		case *p.value < p.min || *p.value > p.max:
			return Config{}, nil, fmt.Errorf("%s must be from %d to %d, not %d", p.name, p.min, p.max, *p.value)
		}
	}
	return c, s, c.check(s)
}

// check finds the faults that a range does not.
func (c Config) check(s *scheme) error {
	switch {
	case c.TableSize != 0 && !isPrime(c.TableSize):
		next := c.TableSize
		for !isPrime(next) {
			next++
		}
		return fmt.Errorf("table size %d is not prime; the next prime is %d", c.TableSize, next)
	case c.MinRingSize > c.MaxRingSize:
		return fmt.Errorf("the min ring size, %d, is above the max ring size, %d", c.MinRingSize, c.MaxRingSize)
	case c.HashTag == "":
		return nil
	case s.fixedHashTag != "":
		return fmt.Errorf("%s takes no hash tag: it always uses %s", c.Algorithm, s.fixedHashTag)
	case !s.takesHashTag:
		return fmt.Errorf("%s takes no hash tag", c.Algorithm)
	case len(c.HashTag) != 2 || max(c.HashTag[0], c.HashTag[1]) > unicode.MaxASCII:
		return fmt.Errorf("a hash tag is two ASCII characters, such as {}, not %q", c.HashTag)
	}
	return nil
}

// isPrime is exact: ProbablyPrime is, below 2^64.
func isPrime(n int) bool { return big.NewInt(int64(n)).ProbablyPrime(0) }
