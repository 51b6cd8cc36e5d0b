package proxy

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// KeyForms lists what [ParseKey] takes.
const KeyForms = "header:NAME, cookie:NAME, query:NAME, path, path:N or ip"

// A Key returns a request's key, or "" if it has none.
type Key func(*http.Request) string

// ParseKey reads one of the [KeyForms].
func ParseKey(text string) (Key, error) {
	kind, name, named := strings.Cut(text, ":")
	kind, name = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name)
	segment, _ := strconv.Atoi(name)
	switch {
	case kind == "header" && strings.EqualFold(name, "Host"):
		return func(r *http.Request) string { return r.Host }, nil
	case kind == "header" && httpguts.ValidHeaderFieldName(name):
		name = http.CanonicalHeaderKey(name)
		if name == "Forwarded" || name == "X-Forwarded-For" {
			return nil, fmt.Errorf("the proxy replaces %s, because any client can set it; use ip, or a header such as X-Real-IP", name)
		}
		return func(r *http.Request) string { return r.Header.Get(name) }, nil
	case kind == "cookie" && httpguts.ValidHeaderFieldName(name):
		return func(r *http.Request) string { return cookieValue(r, name) }, nil
	case kind == "query" && name != "":
		return func(r *http.Request) string { return r.URL.Query().Get(name) }, nil
	case kind == "path" && !named:
		return func(r *http.Request) string { return r.URL.Path }, nil
	case kind == "path" && segment > 0:
		return func(r *http.Request) string { return pathSegment(r.URL.Path, segment) }, nil
	case kind == "ip" && !named:
		return clientAddress, nil
	}
	return nil, fmt.Errorf("%q is not one of %s", text, KeyForms)
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// pathSegment counts from 1.
func pathSegment(path string, n int) string {
	for segment := range strings.SplitSeq(path, "/") {
		if n--; n < 0 {
			return segment
		}
	}
	return ""
}

func clientAddress(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}
