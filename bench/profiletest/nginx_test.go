package profiletest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

const nginxConfig = `
daemon off; master_process off; pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	upstream pool { hash $http_x_key consistent; %s }
	server { listen 127.0.0.1:%s; location / { proxy_pass http://pool; } }
}`

func TestAgainstNginx(t *testing.T) {
	random := newRandom()
	for range 6 {
		nodes := randomNodes(random, 4)
		var servers strings.Builder
		for i := range nodes {
			backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { testenv.Must(fmt.Fprint(w, i)) }))
			t.Cleanup(backend.Close)
			nodes[i].Name = backend.Listener.Addr().String()
			fmt.Fprintf(&servers, "server %s weight=%d;\n", nodes[i].Name, nodes[i].Weight)
		}
		port := testenv.FreePort(t)
		config := testenv.File(t, "nginx.conf", fmt.Sprintf(nginxConfig, &servers, port))
		addr := testenv.Serve(t, port, "nginx", "-p", ".", "-e", "stderr", "-c", config)

		table := build(placement.Nginx, nodes)
		for _, key := range randomKeys(random, 300) {
			request := testenv.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+addr, nil))
			request.Header.Set("X-Key", key)
			response, err := http.DefaultClient.Do(request)
			testenv.OK(t, err)
			testenv.Equal(t, key, fmt.Sprint(table.Index(key)), string(testenv.Must(io.ReadAll(response.Body))))
			testenv.OK(t, response.Body.Close())
		}
	}
}
