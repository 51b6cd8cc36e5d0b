package mixhash_test

import (
	"testing"

	"github.com/hashloom/hashloom/internal/mixhash"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestSecretsDiffer(t *testing.T) {
	a, b := mixhash.Random(), mixhash.Random()
	for _, key := range []string{"", "short", "of one stripe", string(make([]byte, 200))} {
		testenv.Equal(t, "same hash", a.Sum(key) == b.Sum(key), false)
	}
}
