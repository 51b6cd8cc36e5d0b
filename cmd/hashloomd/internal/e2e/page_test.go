//go:build unix

package e2e

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

func TestStatusPageInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	d := startDaemon(t)
	const markup = `<b id="bold">b</b>`
	join(t, d.client, "a", cluster.JoinConfig{TTL: time.Minute, Node: placement.Node{Addr: "192.0.2.1:7000", Zone: "east"}})
	testenv.OK(t, join(t, d.client, "gone", cluster.JoinConfig{}).Close())
	testenv.Must(d.client.Pin(t.Context(), table, placement.Node{Name: markup, Drained: true}))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	shows := func(selector string, texts ...string) {
		t.Helper()
		testenv.OK(t, chromedp.Do(ctx, chromedp.WaitVisible(selector)))
		shown := testenv.Must(chromedp.Run(ctx, chromedp.Text(selector)))
		for _, text := range texts {
			if !strings.Contains(strings.Join(strings.Fields(shown), " "), text) {
				t.Errorf("%s lacks %q:\n%s", selector, text, shown)
			}
		}
	}

	testenv.OK(t, chromedp.Do(ctx, chromedp.Navigate(d.url)))
	shows("#tables", "t slots 2")
	testenv.OK(t, chromedp.Do(ctx, chromedp.Click("#tables a")))
	shows("#members", "a leased for 60 s 192.0.2.1:7000 east 1 100.00%", markup+" pinned, drained 1 0.00%")
	shows("#changes", "t gone left", "t a joined")
	testenv.Equal(t, "controls and injected elements",
		testenv.Must(chromedp.Run(ctx, chromedp.Evaluate[int](`document.querySelectorAll("#bold, form, button, script").length`))), 0)
}
