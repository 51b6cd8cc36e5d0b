package etcd

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

const (
	dialTimeout = 1500 * time.Millisecond
	// headStart is how long each member has to answer before the next is asked too.
	headStart = 100 * time.Millisecond
)

// Remote says how to reach an etcd cluster.
type Remote struct {
	Endpoints          []string
	TLS                *tls.Config
	Username, Password string
	// Prefix is what the user may read.
	Prefix string
}

// Dial is a [Dialer]. It takes the first member that shows, by a read, that it has
// a quorum. One member only, because a client of them all goes on sending a share
// of its requests to one that hangs; and a new client each time, because an old
// one backs off for up to two minutes.
func (r Remote) Dial(ctx context.Context) (*Conn, error) {
	type attempt struct {
		member int
		conn   *Conn
		err    error
	}
	attempts, cancels := make(chan attempt, len(r.Endpoints)), make([]context.CancelFunc, len(r.Endpoints))
	for i, endpoint := range r.Endpoints {
		var life context.Context
		life, cancels[i] = context.WithCancel(ctx)
		go func() {
			select {
			case <-life.Done():
			case <-time.After(time.Duration(i) * headStart):
			}
			conn, err := r.dialMember(life, endpoint)
			attempts <- attempt{i, conn, err}
		}()
	}
	var failures []error
	for range r.Endpoints {
		a := <-attempts
		if a.err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.Endpoints[a.member], a.err))
			continue
		}
		for i, cancel := range cancels {
			if i != a.member {
				cancel()
			}
		}
		return a.conn, nil
	}
	return nil, errors.Join(failures...)
}

func (r Remote) dialMember(life context.Context, endpoint string) (*Conn, error) {
	if life.Err() != nil {
		return nil, life.Err()
	}
	client, err := clientv3.New(clientv3.Config{
		Context: life, Endpoints: []string{endpoint}, DialTimeout: dialTimeout,
		TLS: r.TLS, Username: r.Username, Password: r.Password, Logger: zap.NewNop(),
	})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, func() { _ = client.Close() }) // it reports only that its context has ended
	ctx, cancel := context.WithTimeout(life, dialTimeout)
	defer cancel()
	if _, err := client.Get(ctx, r.Prefix); err != nil {
		return nil, err
	}
	wire := client.ActiveConnection()
	return newConn(life, endpoint, client.KV, pb.NewWatchClient(wire), pb.NewLeaseClient(wire)), nil
}
