// Package etcd connects to one etcd member, embedded or remote.
//
// It uses etcd's bare watch and lease streams. The client's own watch resumes in
// silence after a break, perhaps on a store that was restored meanwhile; and its
// single renewal opens a stream, and so logs in, each time.
package etcd

import (
	"cmp"
	"context"
	"errors"
	"math"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
)

// renewalStreams is how many renewals are in flight at once.
const renewalStreams = 8

// A Dialer returns a connection that lasts until ctx ends.
type Dialer func(ctx context.Context) (*Conn, error)

// A Conn is a connection to one member.
type Conn struct {
	clientv3.KV
	Member string

	ctx      context.Context
	watches  pb.WatchClient
	leases   pb.LeaseClient
	renewals chan *renewalStream // a nil one is opened on use
}

type renewalStream struct {
	pb.Lease_LeaseKeepAliveClient
	cancel context.CancelFunc
}

func newConn(ctx context.Context, member string, kv clientv3.KV, watches pb.WatchClient, leases pb.LeaseClient) *Conn {
	c := &Conn{kv, member, ctx, watches, leases, make(chan *renewalStream, renewalStreams)}
	for range renewalStreams {
		c.renewals <- nil
	}
	return c
}

// Watch passes on the events under prefix from a revision on, in whole revisions,
// until anything goes wrong.
func (c *Conn) Watch(prefix string, from int64, handle func([]*mvccpb.Event) error) error {
	stream, err := c.watches.Watch(c.ctx, grpc.MaxCallRecvMsgSize(math.MaxInt32))
	if err != nil {
		return err
	}
	err = stream.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: &pb.WatchCreateRequest{
		Key: []byte(prefix), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(prefix)), StartRevision: from,
	}}})
	for err == nil {
		var resp *pb.WatchResponse
		switch resp, err = stream.Recv(); {
		case err != nil:
		case resp.Canceled:
			err = errors.New("etcd ended the watch: " + cmp.Or(resp.CancelReason, "its revision was compacted"))
		case len(resp.Events) > 0:
			err = handle(resp.Events)
		}
	}
	return err
}

// Grant makes a lease. etcd raises a TTL that is below its minimum.
func (c *Conn) Grant(ctx context.Context, seconds int) (id clientv3.LeaseID, granted int, err error) {
	resp, err := c.leases.LeaseGrant(ctx, &pb.LeaseGrantRequest{TTL: int64(seconds)})
	if err != nil {
		return 0, 0, err
	}
	return clientv3.LeaseID(resp.ID), int(resp.TTL), nil
}

// Renew restarts a lease's TTL, and reports false if the lease has run out.
func (c *Conn) Renew(ctx context.Context, id clientv3.LeaseID) (alive bool, err error) {
	var stream *renewalStream
	select {
	case stream = <-c.renewals:
		defer func() { c.renewals <- stream }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	// A stream that has been in use may have outlived its login.
	if stream != nil {
		if stream, alive, err = c.renewOn(ctx, stream, id); err == nil || ctx.Err() != nil {
			return alive, err
		}
	}
	stream, alive, err = c.renewOn(ctx, nil, id)
	return alive, err
}

// renewOn returns the stream if it can be used again.
func (c *Conn) renewOn(ctx context.Context, stream *renewalStream, id clientv3.LeaseID) (_ *renewalStream, alive bool, err error) {
	var life context.Context
	if stream == nil {
		stream = new(renewalStream)
		life, stream.cancel = context.WithCancel(c.ctx)
	}
	spare := context.AfterFunc(ctx, stream.cancel)
	if life != nil {
		stream.Lease_LeaseKeepAliveClient, err = c.leases.LeaseKeepAlive(life)
	}
	if err == nil {
		err = stream.Send(&pb.LeaseKeepAliveRequest{ID: int64(id)})
	}
	var resp *pb.LeaseKeepAliveResponse
	if err == nil {
		resp, err = stream.Recv()
	}
	if !spare() || err != nil {
		stream.cancel()
		stream = nil
	}
	return stream, resp.GetTTL() > 0, err
}
