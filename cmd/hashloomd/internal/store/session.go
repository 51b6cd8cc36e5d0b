package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/singleflight"

	"github.com/hashloom/hashloom/cmd/hashloomd/internal/etcd"
)

const (
	// A dead watch is silent, so a session keeps checking that it is current.
	probeInterval = 250 * time.Millisecond
	probeTimeout  = 1500 * time.Millisecond
	loadTimeout   = 30 * time.Second
	// watchPatience is how long the watch has to bring a revision before etcd is
	// asked whether that revision is another program's.
	watchPatience = 5 * time.Millisecond
)

var errReplaced = errors.New("the store was wiped or restored")

// A Session reads and writes one store through one connection. Its methods are
// safe for concurrent use.
type Session struct {
	ctx       context.Context
	end       context.CancelCauseFunc
	conn      *etcd.Conn
	keys      keys
	id        string
	confirmed atomic.Pointer[time.Time]
	scans     singleflight.Group

	mu        sync.Mutex
	mirror    *mirror
	advanced  chan struct{} // closed when the mirror moves on
	listeners map[string]*Listener
}

func open(ctx context.Context, end context.CancelCauseFunc, conn *etcd.Conn, k keys) (*Session, error) {
	s := &Session{ctx: ctx, end: end, conn: conn, keys: k, advanced: make(chan struct{}), listeners: map[string]*Listener{}}
	// A small request first, so that a member that hangs is soon passed over.
	first, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	fresh := identity{format, strings.ToLower(rand.Text()[:16])}
	_, err := conn.Txn(first).If(record[identity]{}.unchanged(k.identity())).Then(put(k.identity(), fresh, clientv3.NoLease)).Commit()
	if err != nil {
		return nil, err
	}

	ctx, cancel = context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	resp, err := conn.Txn(ctx).Then(clientv3.OpGet(k.identity()), clientv3.OpGet(string(k), clientv3.WithPrefix())).Commit()
	if err != nil {
		return nil, err
	}
	if s.id, err = identify(resp.Responses[0].GetResponseRange().Kvs); err != nil {
		return nil, err
	}
	s.mirror, err = newMirror(k, s.id, resp.Header.Revision, resp.Responses[1].GetResponseRange().Kvs)
	s.confirmed.Store(new(time.Now()))
	return s, err
}

func identify(kvs []*mvccpb.KeyValue) (string, error) {
	if len(kvs) == 0 {
		return "", errReplaced
	}
	var stored identity
	if err := json.Unmarshal(kvs[0].Value, &stored); err != nil {
		return "", fmt.Errorf("the key %q is not hashloomd's: %w", kvs[0].Key, err)
	}
	if stored.Format != format {
		return "", fmt.Errorf("the store has format %d, and this release reads format %d", stored.Format, format)
	}
	return stored.ID, nil
}

// run keeps the mirror current, and returns why it no longer can.
func (s *Session) run(onEvent func(Event)) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	from := s.revision() + 1
	watching.Go(func() {
		s.end(s.conn.Watch(string(s.keys), from, func(events []*mvccpb.Event) error {
			happened, err := s.apply(events)
			for _, event := range happened {
				if event.What != "" {
					onEvent(event)
				}
			}
			return err
		}))
	})
	for {
		select {
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-time.After(probeInterval):
		}
		ctx, cancel := context.WithTimeout(s.ctx, probeTimeout)
		if err := s.Sync(ctx); err != nil {
			s.end(fmt.Errorf("confirming the view: %w", err))
		}
		cancel()
	}
}

func (s *Session) apply(events []*mvccpb.Event) ([]Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	happened, err := s.mirror.apply(events)
	if err != nil {
		s.end(err) // before anyone can read half a revision
		return nil, err
	}
	for _, event := range happened {
		if listener := s.listeners[event.Table]; listener != nil {
			listener.note(event)
		}
	}
	s.announce()
	return happened, nil
}

func (s *Session) announce() {
	close(s.advanced)
	s.advanced = make(chan struct{})
}

// Context ends with the session. What was read from a session counts only if it
// had not ended by then.
func (s *Session) Context() context.Context { return s.ctx }

// Confirmed reports whether the mirror was lately found to be current.
func (s *Session) Confirmed() bool {
	return s.ctx.Err() == nil && time.Since(*s.confirmed.Load()) < probeInterval+probeTimeout
}

func (s *Session) revision() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mirror.revision
}

// Sync returns once the mirror has every write that was acknowledged, by any
// daemon, before the call.
func (s *Session) Sync(ctx context.Context) error {
	start, seen := time.Now(), s.revision()
	resp, err := s.conn.Get(ctx, s.keys.identity())
	if err != nil {
		return err
	}
	if id, err := identify(resp.Kvs); err != nil || id != s.id || resp.Header.Revision < seen {
		s.end(errReplaced)
		return errReplaced
	}
	for patience := watchPatience; ; patience *= 2 {
		wait, cancel := context.WithTimeout(ctx, patience)
		err := s.reach(wait, resp.Header.Revision)
		cancel()
		if err == nil {
			s.confirmed.Store(&start)
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, err, _ := s.scans.Do("skip", func() (any, error) { return nil, s.skipForeignRevisions() }); err != nil {
			return err
		}
	}
}

// reach waits for the mirror to get to a revision.
func (s *Session) reach(ctx context.Context, revision int64) error {
	for {
		s.mu.Lock()
		at, advanced := s.mirror.revision, s.advanced
		s.mu.Unlock()
		if at >= revision {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// skipForeignRevisions moves the mirror to etcd's revision if the content is the
// same there: no key is newer, and none is missing. Writes outside the prefix
// bring no events, and older etcd releases report a watch's progress too early.
func (s *Session) skipForeignRevisions() error {
	ctx, cancel := context.WithTimeout(s.ctx, probeTimeout)
	defer cancel()
	s.mu.Lock()
	from, count := s.mirror.revision, s.mirror.keyCount
	s.mu.Unlock()
	resp, err := s.conn.Txn(ctx).
		If(clientv3.Compare(clientv3.ModRevision(string(s.keys)), "<", from+1).WithPrefix()).
		Then(clientv3.OpGet(string(s.keys), clientv3.WithPrefix(), clientv3.WithCountOnly())).Commit()
	if err != nil || !resp.Succeeded || resp.Responses[0].GetResponseRange().Count != count {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mirror.revision == from && resp.Header.Revision > from {
		s.mirror.revision = resp.Header.Revision
		s.announce()
	}
	return nil
}
