package clusterbench

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashloom/hashloom/bench/harness"
)

const keyCount = 10_000

// throughput gives each proxy short turns, so that a noisy spell slows all alike.
func (b bench) throughput() {
	const row = "proxy on one core, time a request"
	if !b.Wants(row) {
		return
	}
	backends := harness.FreeAddresses(4)
	defer b.fastBackend(backends...).Kill()
	proxies := []proxy{b.ours(), b.ours("--load-factor", "1.25"), b.tunedHTTPUtil(), b.nginxProxy(), b.haproxy()}
	servers, laps := make([]harness.Server, len(proxies)), make([][]float64, len(proxies))
	for i, p := range proxies {
		servers[i] = p.start(backends)
		defer servers[i].Kill()
	}
	const rivals = 3 // the first few are in a close race, which needs many laps, in every order
	for round := range b.Size(12, 1) {
		for turn := range rivals {
			i := (round + turn) % rivals
			laps[i] = append(laps[i], b.wrk(servers[i]))
		}
	}
	for i := rivals; i < len(servers); i++ {
		for range b.Size(3, 1) {
			laps[i] = append(laps[i], b.wrk(servers[i]))
		}
	}
	ours, bounded, plain := harness.Median(laps[0]), harness.Median(laps[1]), harness.Median(laps[2])
	b.Compare(row, harness.Nanoseconds, ours, proxies[2].name, plain, 0.95)
	b.Compare(row+", --load-factor 1.25", harness.Nanoseconds, bounded, proxies[2].name, plain, 0.95)
	for i := rivals; i < len(proxies); i++ {
		b.Compare(row, harness.Nanoseconds, ours, proxies[i].name, harness.Median(laps[i]), 0)
	}
}

// wrk returns the nanoseconds for each request, with 64 connections on the second core.
func (b bench) wrk(s harness.Server) float64 {
	script := b.File("keys.lua", fmt.Appendf(nil, `
		local requests, turn = {}, 0
		function init() for i = 1, %d do requests[i] = wrk.format("GET", "/key/" .. math.random(1e9)) end end
		function request() turn = turn %% #requests + 1; return requests[turn] end
		function done(s) io.stderr:write(string.format("%%d %%d %%d", s.duration, s.requests, s.errors.status + s.errors.read)) end`, keyCount))
	args := onCore(1, harness.Program("wrk"), "-t1", "-c64", "-d1s", "-s", script, s.URL())
	var summary bytes.Buffer
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = &summary
	harness.Check(command.Run())
	var microseconds, requests, failures float64
	if harness.Must(fmt.Fscan(&summary, &microseconds, &requests, &failures)); failures > 0 {
		panic(fmt.Sprint(failures, " requests failed through ", s.Command))
	}
	return 1000 * microseconds / requests
}

// drive keeps 64 requests with Zipf keys in flight for a time, and returns the
// latencies in order and the number of failures.
func drive(s harness.Server, duration time.Duration) (latencies []float64, failures int64) {
	const clients = 64
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	defer client.CloseIdleConnections()
	var failed atomic.Int64
	byClient, end := make([][]float64, clients), time.Now().Add(duration)
	each(clients, func(i int) {
		keys := rand.NewZipf(rand.New(rand.NewPCG(uint64(i), 0)), 1.2, 1, keyCount-1)
		for start := time.Now(); start.Before(end); start = time.Now() {
			resp, err := client.Get(fmt.Sprint(s.URL(), "/key/", keys.Uint64()))
			if err == nil {
				_, err = io.Copy(io.Discard, resp.Body)
				harness.Check(resp.Body.Close())
			}
			if err != nil || resp.StatusCode != http.StatusOK {
				failed.Add(1)
			}
			byClient[i] = append(byClient[i], float64(time.Since(start)))
		}
	})
	return slices.Sorted(slices.Values(slices.Concat(byClient...))), failed.Load()
}

// hotKeys has eight backends that each work on four requests at a time, for 10 ms.
func (b bench) hotKeys() {
	const row = "proxy with Zipf keys and --load-factor 1.25, p99"
	if !b.Wants(row) {
		return
	}
	var backends []string
	for range 8 {
		workers := make(chan struct{}, 4)
		backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			workers <- struct{}{}
			time.Sleep(10 * time.Millisecond)
			<-workers
		}))
		defer backend.Close()
		backends = append(backends, backend.Listener.Addr().String())
	}
	p99 := func(p proxy) float64 {
		s := p.start(backends)
		defer s.Kill()
		latencies, failures := drive(s, time.Duration(b.Size(3000, 50))*time.Millisecond)
		if failures > 0 {
			panic(fmt.Sprint(failures, " requests failed through ", p.name))
		}
		return latencies[len(latencies)*99/100]
	}
	ours, nginx, haproxy := p99(b.ours("--load-factor", "1.25")), b.nginxProxy(), b.haproxy()
	b.Compare(row, harness.Nanoseconds, ours, nginx.name, p99(nginx), 2)
	b.Compare(row, harness.Nanoseconds, ours, haproxy.name, p99(haproxy), 0)
}

func (b bench) killedBackend() {
	const row = "proxy with one of four backends killed, failed GETs"
	if !b.Wants(row) {
		return
	}
	backends := harness.FreeAddresses(4)
	defer b.fastBackend(backends[1:]...).Kill()
	victim, s := b.fastBackend(backends[0]), b.ours().start(backends)
	defer s.Kill()
	duration := time.Duration(b.Size(2000, 100)) * time.Millisecond
	time.AfterFunc(duration/2, victim.Kill)
	latencies, failures := drive(s, duration)
	b.AtMost(fmt.Sprintf("%s of %d", row, len(latencies)), harness.Count, float64(failures), 0)
}
