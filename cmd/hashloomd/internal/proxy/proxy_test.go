package proxy

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestKeys(t *testing.T) {
	req := httptest.NewRequest(http.MethodGet, "http://shop.example/users/17/cart?id=a%20b", nil)
	req.Header.Set("X-User", "ada")
	req.Header.Set("Cookie", "theme=dark; session=s1")
	for form, want := range map[string]string{
		"Header: x-user": "ada", "header:host": "shop.example", "cookie:session": "s1", "query:id": "a b",
		"path": "/users/17/cart", "path:2": "17", "ip": "192.0.2.1",
		"header:Other": "", "cookie:other": "", "query:other": "", "path:4": "",
	} {
		testenv.Equal(t, form, testenv.Must(ParseKey(form))(req), want)
	}
	for _, form := range []string{"", "header", "header:a b", "path:0", "path:x", "ip:4"} {
		_, err := ParseKey(form)
		testenv.ErrorHas(t, err, KeyForms)
	}
	_, err := ParseKey("header:x-forwarded-for")
	testenv.ErrorHas(t, err, "the proxy replaces")
}

// serveDNS gives every name so many addresses, in another order each time.
func serveDNS(t *testing.T, count *atomic.Int32) *net.Resolver {
	conn := testenv.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for turn, packet := int32(0), make([]byte, 1500); ; turn++ {
			n, from, err := conn.ReadFrom(packet)
			var m dnsmessage.Message
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			m.Response, m.Authoritative = true, true
			for i, n := int32(0), count.Load(); i < n && m.Questions[0].Type == dnsmessage.TypeA; i++ {
				m.Answers = append(m.Answers, dnsmessage.Resource{
					Header: dnsmessage.ResourceHeader{Name: m.Questions[0].Name, Class: dnsmessage.ClassINET},
					Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, byte(1 + (i+turn)%n)}},
				})
			}
			_, _ = conn.WriteTo(testenv.Must(m.Pack()), from)
		}
	}()
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", conn.LocalAddr().String())
	}}
}

func TestDNSSource(t *testing.T) {
	var count atomic.Int32
	count.Store(3)
	source := Source{Log: slog.New(slog.DiscardHandler)}
	loader := DNS(serveDNS(t, &count), "carts.test.", 9000, placement.Config{})
	testenv.OK(t, source.Load(t.Context(), loader))
	first := source.Table()
	_, found := first.Node("127.0.0.3:9000")
	testenv.Equal(t, "a node is named by its address", found, true)

	testenv.OK(t, source.Load(t.Context(), loader))
	count.Store(0)
	testenv.ErrorHas(t, source.Load(t.Context(), loader), "no such host")
	testenv.Equal(t, "the table is kept", source.Table() == first, true)

	count.Store(2)
	testenv.OK(t, source.Load(t.Context(), loader))
	testenv.Equal(t, "nodes", source.Table().Len(), 2)
}
