// Package clusterbench measures hashloomd and its proxy. It needs Linux with two
// cores, and wrk, nginx and haproxy.
package clusterbench

import (
	"sync"

	"github.com/hashloom/hashloom/bench/harness"
)

type bench struct {
	*harness.Suite
	hashloomd func() string
}

// Cluster runs the rows for the service and the proxy.
func Cluster(s *harness.Suite) {
	b := bench{Suite: s}
	b.hashloomd = sync.OnceValue(func() string { return b.Build("../cmd/hashloomd") })
	b.oneJoin()
	b.allJoin()
	b.throughput()
	b.hotKeys()
	b.killedBackend()
}
