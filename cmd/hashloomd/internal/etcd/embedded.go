package etcd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.etcd.io/etcd/server/v3/proxy/grpcproxy/adapter"
	"go.uber.org/zap"
)

// Embedded is a one-member etcd in this process. It opens no socket.
type Embedded struct {
	etcd *embed.Etcd
	lock *fileutil.LockedFile
}

// Embed starts an etcd that keeps its data in dir.
func Embed(dir string, log *slog.Logger) (*Embedded, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// etcd would wait for the other process for ever.
	lock, err := fileutil.TryLockFile(filepath.Join(dir, "lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("another hashloomd is using %s", dir)
	} else if err != nil {
		return nil, err
	}

	config := embed.NewConfig()
	config.Dir = filepath.Join(dir, "etcd")
	config.ListenPeerUrls, config.ListenClientUrls, config.AdvertiseClientUrls = []url.URL{}, []url.URL{}, []url.URL{}
	config.TickMs, config.ElectionMs = 10, 100 // it has nobody to wait for
	config.AutoCompactionMode, config.AutoCompactionRetention = embed.CompactorModePeriodic, "10m"
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(logBridge{zap.ErrorLevel, log}))
	server, err := embed.StartEtcd(config)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting etcd in %s: %w", dir, err), lock.Close())
	}
	e := &Embedded{server, lock}
	select {
	case <-server.Server.ReadyNotify():
		return e, nil
	case <-e.Stopped():
		return nil, errors.Join(fmt.Errorf("etcd in %s stopped as it started", dir), e.Close())
	}
}

// Dial is a [Dialer].
func (e *Embedded) Dial(ctx context.Context) (*Conn, error) {
	server := e.etcd.Server
	return newConn(ctx, "embedded",
		clientv3.NewKVFromKVClient(adapter.KvServerToKvClient(v3rpc.NewQuotaKVServer(server)), nil),
		adapter.WatchServerToWatchClient(v3rpc.NewWatchServer(server)),
		adapter.LeaseServerToLeaseClient(v3rpc.NewQuotaLeaseServer(server))), nil
}

// Stopped is closed if etcd ends.
func (e *Embedded) Stopped() <-chan struct{} { return e.etcd.Server.StopNotify() }

// Close stops etcd. Its leases start their TTLs again when it next starts.
func (e *Embedded) Close() error {
	e.etcd.Close()
	return e.lock.Close()
}
