package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashloom/hashloom/cluster/api"
)

const readyPath = "/readyz"

func isLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// CheckExposure refuses to let other machines in unchecked, or the token out in
// the clear.
func (c Config) CheckExposure(address net.Addr) error {
	if isLoopback(address) || c.Token != "" && c.TLS != nil {
		return nil
	}
	return fmt.Errorf("%s is not a loopback address, so it needs a token and TLS", address)
}

// A guard keeps out strangers, and web pages that a browser on this machine shows.
type guard struct {
	loopback bool
	token    string
	next     http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch origin := r.Header.Get("Origin"); {
	case g.loopback && !namesLoopback(r.Host):
		writeError(w, api.Errorf(http.StatusForbidden, "this daemon listens on loopback, and %.80q is not a name for that", r.Host))
	case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
		writeError(w, api.Errorf(http.StatusForbidden, "requests from the origin %.80q are not allowed", origin))
	case g.token != "" && r.URL.Path != readyPath && !g.hasToken(r):
		w.Header()["Www-Authenticate"] = []string{`Basic realm="hashloomd: any name, and the token as password"`, "Bearer"}
		writeError(w, api.Errorf(http.StatusUnauthorized, "the token is missing or wrong"))
	default:
		g.next.ServeHTTP(w, r)
	}
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// hasToken takes a password only for reading, because a browser sends one unasked.
func (g guard) hasToken(r *http.Request) bool {
	var given string
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = token
	} else if r.Method == http.MethodGet {
		_, given, _ = r.BasicAuth()
	}
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
