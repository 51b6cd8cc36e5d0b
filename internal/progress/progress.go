// Package progress shows how far long work has come, on standard error and only
// if that is a terminal.
package progress

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// patience is how long work runs before it gets a bar.
const patience = 500 * time.Millisecond

// The screen has one bar at a time.
var screen struct {
	sync.Mutex
	owner     *Meter
	container *mpb.Progress
	bar       *mpb.Bar
	off       bool
}

// A Meter counts the bytes that one piece of work has got through. A nil Meter
// shows nothing.
type Meter struct {
	title       string
	done, total int64
	start       time.Time
}

// Start returns a meter for total bytes, or for an unknown number if that is 0.
func Start(title string, total int64) *Meter {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return &Meter{title: title, total: total, start: time.Now()}
}

// Add counts n more bytes.
func (m *Meter) Add(n int) {
	if m == nil {
		return
	}
	screen.Lock()
	defer screen.Unlock()
	m.done += int64(n)
	if screen.owner == nil && !screen.off && n > 0 && time.Since(m.start) > patience {
		m.show()
	}
	if screen.owner == m {
		screen.bar.SetCurrent(m.done)
	}
}

func (m *Meter) show() {
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	if m.total == 0 {
		style = mpb.SpinnerStyle().PositionLeft()
	}
	screen.owner, screen.container = m, mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40))
	screen.bar = screen.container.New(m.total, style, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(m.title, decor.WCSyncSpaceR)),
		mpb.AppendDecorators(decor.CurrentKiloByte("% .1f")))
}

// Stop takes the meter's bar off the screen.
func (m *Meter) Stop() {
	screen.Lock()
	defer screen.Unlock()
	if screen.owner == m {
		erase()
	}
}

// Off ends all bars for good, because other text is about to reach the terminal.
func Off() {
	screen.Lock()
	defer screen.Unlock()
	screen.off = true
	erase()
}

func erase() {
	if screen.owner != nil {
		screen.bar.Abort(true)
		screen.container.Wait()
		screen.owner = nil
	}
}

// Reader returns r, counting what is read from it.
func (m *Meter) Reader(r io.Reader) io.Reader {
	if m == nil {
		return r
	}
	return io.TeeReader(r, counter{m})
}

type counter struct{ *Meter }

func (c counter) Write(p []byte) (int, error) {
	c.Add(len(p))
	return len(p), nil
}
