package clusterbench

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashloom/hashloom/bench/harness"
)

// A proxy is a contender, which routes by path if it routes at all.
type proxy struct {
	name    string
	command func(listen string, backends []string) []string
}

// start runs the proxy on the first core alone.
func (p proxy) start(backends []string) harness.Server {
	address := harness.FreeAddresses(1)[0]
	return harness.Start(address, onCore(0, p.command(address, backends)...)...)
}

func onCore(core int, args ...string) []string {
	return append([]string{"taskset", "-c", fmt.Sprint(core)}, args...)
}

func (b bench) ours(flags ...string) proxy {
	return proxy{"hashloomd", func(listen string, backends []string) []string {
		nodes := b.File("nodes-"+listen, []byte(strings.Join(backends, "\n")))
		return append([]string{b.hashloomd(), "proxy", "--listen", listen, "--nodes", nodes, "--key", "path"}, flags...)
	}}
}

func (b bench) tunedHTTPUtil() proxy {
	return proxy{"tuned httputil, no routing", func(listen string, backends []string) []string {
		return append([]string{b.Build("clusterbench/plainproxy"), listen}, backends...)
	}}
}

func (b bench) nginxProxy() proxy {
	return proxy{"nginx, hash consistent", func(listen string, backends []string) []string {
		return b.nginx(fmt.Sprintf(`
			upstream nodes { hash $request_uri consistent; server %s; keepalive 256; keepalive_requests 100000000; }
			server { listen %s; location / { proxy_pass http://nodes; proxy_http_version 1.1; proxy_set_header Connection ""; } }`,
			strings.Join(backends, "; server "), listen))
	}}
}

// nginx returns the command for one process with this in its http block.
func (b bench) nginx(http string) []string {
	dir := b.Folder()
	config := b.File(filepath.Base(dir)+".conf", fmt.Appendf(nil, `
		daemon off; master_process off; pid pid; events { worker_connections 4096; }
		http {
			access_log off; keepalive_requests 100000000;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
			%s
		}`, http))
	return []string{harness.Program("nginx"), "-p", dir, "-e", "stderr", "-c", config}
}

func (b bench) haproxy() proxy {
	return proxy{"HAProxy, consistent, balance factor 125", func(listen string, backends []string) []string {
		config := []byte("global\n nbthread 1\n maxconn 400\nlisten nodes\n bind " + listen + `
			mode http
			timeout connect 5s
			timeout client 30s
			timeout server 30s
			balance uri
			hash-type consistent
			hash-balance-factor 125
			http-reuse always
`)
		for i, backend := range backends {
			config = fmt.Appendf(config, " server node%d %s\n", i, backend)
		}
		return []string{harness.Program("haproxy"), "-db", "-f", b.File("haproxy-"+listen, config)}
	}}
}

// fastBackend answers every request with 63 bytes, from the second core.
func (b bench) fastBackend(addresses ...string) harness.Server {
	return harness.Start(addresses[0], onCore(1, b.nginx(fmt.Sprintf(`server { listen %s; return 200 "%s"; }`,
		strings.Join(addresses, "; listen "), strings.Repeat("x", 63)))...)...)
}
