// Package store keeps tables in etcd, and a mirror of them in memory. A table is a
// pure function of what etcd holds at a revision, so any number of daemons agree
// without talking to each other.
//
// A [Session] is one unbroken watch. Whatever goes wrong ends it, and the next
// one reads everything again.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/etcd"
)

const (
	redialDelay = 100 * time.Millisecond
	// sessionWait is how long a request waits for the next session.
	sessionWait = time.Second
)

// Config says where the tables are kept.
type Config struct {
	Dial   etcd.Dialer
	Prefix string // of all keys
	Log    *slog.Logger
	// OnEvent hears of changes, in order.
	OnEvent func(Event)
}

// A Store keeps a session open.
type Store struct {
	config Config

	mu      sync.Mutex
	session *Session
	opened  chan struct{} // closed when there is a newer session
	failure error
}

// New returns a store that does nothing until [Store.Run].
func New(config Config) *Store {
	return &Store{config: config, opened: make(chan struct{}), failure: errors.New("not connected yet")}
}

// Run opens one session after another until ctx ends.
func (s *Store) Run(ctx context.Context) {
	var lastWarning time.Time
	for {
		opened, err := s.runSession(ctx)
		if ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		s.failure = err
		s.mu.Unlock()
		if opened || time.Since(lastWarning) > 10*time.Second {
			s.config.Log.Warn("no current view of the store; reconnecting", "error", err)
			lastWarning = time.Now()
		}
		select {
		case <-ctx.Done():
		case <-time.After(redialDelay):
		}
	}
}

func (s *Store) runSession(ctx context.Context) (opened bool, err error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	conn, err := s.config.Dial(ctx)
	if err != nil {
		return false, err
	}
	session, err := open(ctx, end, conn, keys(s.config.Prefix))
	if err == nil {
		at := session.Receipt()
		s.config.Log.Info("read the store", "etcd", conn.Member, "store", at.Store, "version", at.Version)
		s.mu.Lock()
		close(s.opened)
		s.session, s.opened, s.failure = session, make(chan struct{}), errors.New("etcd is slow to answer")
		s.mu.Unlock()
		opened, err = true, session.run(s.config.OnEvent)
	}
	return opened, fmt.Errorf("%s: %w", conn.Member, err)
}

// Session returns the current session, after a short wait if there is none.
func (s *Store) Session(ctx context.Context) (*Session, error) {
	s.mu.Lock()
	session, opened := s.session, s.opened
	s.mu.Unlock()
	if session != nil && session.ctx.Err() == nil {
		return session, nil
	}
	select {
	case <-opened:
		return s.Session(ctx)
	case <-ctx.Done():
	case <-time.After(sessionWait):
	}
	return nil, s.unavailable()
}

// Ready returns an error unless the mirror was lately confirmed to be current.
func (s *Store) Ready() error {
	s.mu.Lock()
	session := s.session
	s.mu.Unlock()
	if session != nil && session.Confirmed() {
		return nil
	}
	return s.unavailable()
}

func (s *Store) unavailable() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return api.Errorf(http.StatusServiceUnavailable, "the daemon has no current view of the store: %v", s.failure)
}
