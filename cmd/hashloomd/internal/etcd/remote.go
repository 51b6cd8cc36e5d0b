package etcd

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

const dialTimeout = time.Second

// Remote says how to reach an etcd cluster.
type Remote struct {
	Endpoints          []string
	TLS                *tls.Config
	Username, Password string
}

// Dialer connects to each member in turn. One member at a time, because a client
// of them all goes on sending a share of its requests to one that hangs; and with
// a new client each time, because an old one backs off for up to two minutes.
func (r Remote) Dialer() Dialer {
	turn := 0
	return func(ctx context.Context) (*Conn, error) {
		endpoint := r.Endpoints[turn%len(r.Endpoints)]
		turn++
		client, err := clientv3.New(clientv3.Config{
			Context: ctx, Endpoints: []string{endpoint}, DialTimeout: dialTimeout,
			TLS: r.TLS, Username: r.Username, Password: r.Password, Logger: zap.NewNop(),
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", endpoint, err)
		}
		context.AfterFunc(ctx, func() { _ = client.Close() }) // it reports only that ctx has ended
		grpcConn := client.ActiveConnection()
		return newConn(ctx, endpoint, client.KV, pb.NewWatchClient(grpcConn), pb.NewLeaseClient(grpcConn)), nil
	}
}
