package cluster

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
)

// stallTimeout is the silence after which a connection counts as dead.
const stallTimeout = 3 * api.HeartbeatInterval

var errStalled = errors.New("the daemon has gone silent")

// follow feeds the inbox from one daemon after another, until ctx ends.
func (v *View) follow(ctx context.Context, refuse func(error)) {
	c := v.client
	for failures := 1; ; failures++ {
		at := int(c.preferred.Load())
		err := v.stream(ctx, c.servers[at])
		if ctx.Err() != nil {
			return
		}
		if isRefusal(err) {
			refuse(err)
		}
		v.link.set(fmt.Errorf("%s: %w", c.servers[at], err))
		c.passOver(at)
		if failures%len(c.servers) == 0 && !sleep(ctx, retryDelay()) {
			return
		}
	}
}

// stream reads one watch until it fails.
func (v *View) stream(ctx context.Context, server string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer watchdog.Stop()

	query := url.Values{}
	v.mu.Lock()
	if last := v.inbox.latest.Stamp; last.Store != "" {
		query = url.Values{"store": {last.Store}, "version": {strconv.FormatUint(last.Version, 10)}, "digest": {last.Digest.String()}}
	}
	v.mu.Unlock()
	body, err := v.client.send(ctx, http.MethodGet, server+"/v1/tables/"+v.name+"/watch?"+query.Encode(), nil)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer body.Close() //nolint:errcheck // it was only read

	err = readEvents(watchedReader{body, watchdog}, func(event string, data []byte) error {
		v.mu.Lock()
		defer v.mu.Unlock()
		if err := v.inbox.receive(time.Now(), event, data); err != nil {
			return err
		}
		v.link.set(nil)
		select {
		case v.updated <- struct{}{}:
		default:
		}
		return nil
	})
	return cmp.Or(context.Cause(ctx), err, errors.New("the daemon ended the watch"))
}

// A watchedReader counts any bytes as a sign of life, since a large snapshot may
// be slow to arrive.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.watchdog.Reset(stallTimeout)
	return r.Reader.Read(p)
}

// readEvents parses server-sent events as hashloomd writes them, with one line of
// data each. An event that was cut short is dropped.
func readEvents(r io.Reader, handle func(event string, data []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxMessage)
	var event string
	var data []byte
	for lines.Scan() {
		field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(field) == "event":
			event = string(value)
		case string(field) == "data":
			data = append(data[:0], value...)
		case len(lines.Bytes()) == 0 && event != "":
			if err := handle(event, data); err != nil {
				return err
			}
			event, data = "", data[:0]
		}
	}
	return lines.Err()
}
