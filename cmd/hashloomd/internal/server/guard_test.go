package server

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestBeyondLoopback(t *testing.T) {
	everywhere := &net.TCPAddr{Port: 7470}
	testenv.OK(t, Config{Token: "t", TLS: new(tls.Config)}.CheckExposure(everywhere))
	testenv.ErrorHas(t, Config{Token: "t"}.CheckExposure(everywhere), "a token and TLS")

	// There a daemon goes by any name, and still keeps other origins out.
	g := guard{next: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}
	for origin, want := range map[string]int{"": http.StatusOK, "https://other.example": http.StatusForbidden} {
		req, resp := httptest.NewRequest(http.MethodPut, "https://daemon.example/v1/tables/t", nil), httptest.NewRecorder()
		req.Header.Set("Origin", origin)
		g.ServeHTTP(resp, req)
		testenv.Equal(t, "status", resp.Code, want)
	}
}
