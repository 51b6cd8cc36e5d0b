//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

type etcdMember struct {
	*process
	url, dir string
}

func startEtcd(t *testing.T, size int, scheme string, args ...string) (members []*etcdMember, urls string) {
	t.Helper()
	program := testenv.Program(t, "etcd")
	var peers, cluster, clients []string
	for i := range size {
		peers = append(peers, "http://"+freeAddress(t))
		cluster = append(cluster, fmt.Sprintf("m%d=%s", i, peers[i]))
	}
	for i, peer := range peers {
		m := &etcdMember{url: scheme + "://" + freeAddress(t), dir: filepath.Join(t.TempDir(), "etcd")}
		m.process = start(t, append([]string{
			program, "--name", fmt.Sprint("m", i), "--data-dir", m.dir, "--logger", "zap", "--log-level", "error",
			"--listen-client-urls", m.url, "--advertise-client-urls", m.url,
			"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", strings.Join(cluster, ","),
		}, args...)...)
		members, clients = append(members, m), append(clients, m.url)
	}
	return members, strings.Join(clients, ",")
}

func (m *etcdMember) with(use func(context.Context, *clientv3.Client) error) error {
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{m.url}, Logger: zap.NewNop()})
	if err != nil {
		return err
	}
	defer client.Close() //nolint:errcheck // nothing is pending
	ctx, cancel := context.WithTimeout(m.t.Context(), 2*time.Second)
	defer cancel()
	return use(ctx, client)
}

// leaderOf waits for one of these members to lead.
func leaderOf(t *testing.T, members []*etcdMember) (leader *etcdMember, others []*etcdMember) {
	t.Helper()
	eventually(t, "etcd has a leader", func() bool {
		others = nil
		for _, m := range members {
			_ = m.with(func(ctx context.Context, c *clientv3.Client) error {
				status, err := c.Status(ctx, m.url)
				if err == nil && status.Leader == status.Header.MemberId {
					leader = m
				}
				return err
			})
			if leader != m {
				others = append(others, m)
			}
		}
		return leader != nil
	})
	return leader, others
}

func TestEtcdWithTLSAndCredentials(t *testing.T) {
	slow(t)
	cert, key := certificate(t)
	_, url := startEtcd(t, 1, "https", "--cert-file", cert, "--key-file", key, "--trusted-ca-file", cert, "--client-cert-auth", "--bcrypt-cost", "4")
	admin := testenv.Must(clientv3.New(clientv3.Config{
		Endpoints: []string{url}, Logger: zap.NewNop(),
		TLS: testenv.Must(transport.TLSInfo{CertFile: cert, KeyFile: key, TrustedCAFile: cert}.ClientConfig()),
	}))
	defer admin.Close() //nolint:errcheck // nothing is pending
	ctx := t.Context()
	for _, user := range []string{"root", "loom"} {
		testenv.Must(admin.UserAdd(ctx, user, user+"-password"))
		testenv.Must(admin.RoleAdd(ctx, user))
		testenv.Must(admin.UserGrantRole(ctx, user, user))
	}
	testenv.Must(admin.RoleGrantPermission(ctx, "loom", "/own/", clientv3.GetPrefixRangeEnd("/own/"), clientv3.PermissionType(clientv3.PermReadWrite)))
	testenv.Must(admin.AuthEnable(ctx))

	args := []string{"--etcd", url, "--etcd-prefix", "/own", "--etcd-ca", cert, "--etcd-cert", cert, "--etcd-key", key, "--etcd-user", "loom", "--etcd-password-file"}
	d := startDaemon(t, append(args, testenv.File(t, "password", "loom-password\r\n"))...)
	member := join(t, d.client, "a", cluster.JoinConfig{TTL: time.Second})
	testenv.Equal(t, "the TTL that etcd granted", member.TTL(), 2*time.Second)
	w := watch(t, d.client)
	time.Sleep(member.TTL() + time.Second)
	testenv.OK(t, member.Err())
	testenv.Must(d.client.Pin(ctx, table, placement.Node{Name: "b"}))
	w.await(t, "a b")
	testenv.Equal(t, "expiries", strings.Count(d.log(), "msg=expired"), 0)

	address := freeAddress(t)
	wrong := start(t, append([]string{"hashloomd", "serve", "--listen", address}, append(args, testenv.File(t, "password", "other"))...)...)
	eventually(t, "the cause is logged", func() bool { return strings.Contains(wrong.log(), "authentication failed") })
	fetch(http.MethodGet, "http://"+address+"/readyz", "").expect(t, http.StatusServiceUnavailable, "")
}

// Every release must read these keys, which docs/service-store.md specifies.
func TestKnownStoreFormat(t *testing.T) {
	slow(t)
	members, url := startEtcd(t, 1, "http")
	leaderOf(t, members)
	stored := string(testenv.Must(os.ReadFile("testdata/store-format-1.keys")))
	testenv.OK(t, members[0].with(func(ctx context.Context, c *clientv3.Client) error {
		for line := range strings.Lines(stored) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			testenv.Must(c.Put(ctx, key, value))
		}
		return nil
	}))
	d := startDaemon(t, "--etcd", url)
	status := testenv.Must(d.client.Status(t.Context(), table))
	testenv.Equal(t, "table", fmt.Sprintln(status.Store, status.Digest, status.Config.Algorithm), "0123456789abcdef 5492601d439e06f7 ring\n")
	testenv.Equal(t, "members", fmt.Sprintln(status.Nodes[0].State, status.Nodes[0].Weight, status.Nodes[1].State, status.Nodes[1].Drained), "leased 3 pinned true\n")

	// Another program's writes raise the revision and bring no event.
	testenv.OK(t, members[0].with(func(ctx context.Context, c *clientv3.Client) error {
		status.Version = uint64(testenv.Must(c.Put(ctx, "/other", "program")).Header.Revision)
		return nil
	}))
	testenv.Equal(t, "reset", d.sawReset(status.Stamp), false)

	testenv.OK(t, members[0].with(func(ctx context.Context, c *clientv3.Client) error {
		_, err := c.Put(ctx, "/hashloom/store", `{"format":2,"id":"later"}`)
		return err
	}))
	eventually(t, "the format is refused", func() bool {
		_, err := d.client.Get(t.Context(), table)
		return err != nil && strings.Contains(err.Error(), "the store has format 2")
	})
}
