// Command plainproxy is a tuned httputil.ReverseProxy that does no routing: it takes
// its backends in turn.
//
//	plainproxy LISTEN BACKEND...
package main

import (
	"log"
	"net/http"
	"net/http/httputil"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

type buffer = [32 << 10]byte

type pool struct{ buffers sync.Pool }

func (p *pool) Get() []byte { return p.buffers.Get().(*buffer)[:] }

func (p *pool) Put(b []byte) { p.buffers.Put((*buffer)(b)) }

func main() {
	debug.SetGCPercent(400) // as hashloomd proxy has it
	backends := os.Args[2:]
	var turn atomic.Uint32
	log.Fatal(http.ListenAndServe(os.Args[1], &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", backends[turn.Add(1)%uint32(len(backends))]
			r.SetXForwarded()
		},
		BufferPool: &pool{sync.Pool{New: func() any { return new(buffer) }}},
		Transport:  &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true},
	}))
}
