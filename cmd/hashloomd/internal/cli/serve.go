package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/etcd"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/server"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/cli/connect"
)

const (
	defaultPrefix    = "/hashloom/"
	passwordVariable = "HASHLOOM_ETCD_PASSWORD"
)

type serveFlags struct {
	listen, dataDir, tokenFile string
	pair                       keyPair
	trusted                    bool
	log                        logFlag

	remote               etcd.Remote
	etcdCA, passwordFile string
	etcdPair             keyPair
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve placement tables",
		Long: `Serve placement tables over HTTP, with a status page at / and the API's
description at /openapi.yaml.

By default the daemon keeps them in an etcd of its own, which opens no port. With
--etcd it keeps nothing, and any number of daemons can share that cluster.

On any address but loopback it needs a token and TLS, or --trusted-network.`,
		Example: `  hashloomd serve
  hashloomd serve --etcd http://127.0.0.1:2379
  hashloomd serve --listen :7470 --token-file token --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", strings.TrimPrefix(cluster.DefaultServer, "http://"), "listen on `HOST:PORT`")
	flags.StringVar(&f.dataDir, "data-dir", "", "keep the tables in `DIR` (default hashloomd in the user's configuration folder)")
	connect.TokenFlag(cmd, &f.tokenFile)
	f.pair.register(cmd, "tls", "the daemon's")
	flags.BoolVar(&f.trusted, "trusted-network", false, "listen beyond loopback without both a token and TLS")
	f.log.register(cmd)

	flags.StringSliceVar(&f.remote.Endpoints, "etcd", nil, "keep the tables in the etcd cluster at `URL,...`")
	flags.StringVar(&f.remote.Prefix, "etcd-prefix", defaultPrefix, "start all keys with `PREFIX`")
	flags.StringVar(&f.etcdCA, "etcd-ca", "", "trust etcd's certificates by the authorities in this PEM `FILE`")
	f.etcdPair.register(cmd, "etcd", "for etcd, the client's")
	flags.StringVar(&f.remote.Username, "etcd-user", "", "log in to etcd as `NAME`")
	flags.StringVar(&f.passwordFile, "etcd-password-file", "", "read that user's password from `FILE` (default $"+passwordVariable+")")
	cmd.MarkFlagsMutuallyExclusive("etcd", "data-dir")
	return command.Graceful(cmd)
}

func (f *serveFlags) run(cmd *cobra.Command, _ []string) (err error) {
	f.remote.Prefix = strings.TrimSuffix(f.remote.Prefix, "/") + "/"
	config := server.Config{Prefix: f.remote.Prefix, Log: f.log.logger()}
	if config.Token, err = connect.Secret(f.tokenFile, connect.TokenVariable); err != nil {
		return err
	}
	if config.TLS, err = f.pair.addTo(nil); err != nil {
		return err
	}
	if config.Dial, err = f.remoteDialer(cmd); err != nil {
		return err
	}
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return command.Usagef("--listen: %v", err)
	}
	if err := config.CheckExposure(address); err != nil && !f.trusted {
		return command.Usagef("%v: give --token-file, --tls-cert and --tls-key, or say --trusted-network", err)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	config.Log.Info("listening", "address", listener.Addr().String(), "tls", config.TLS != nil, "token", config.Token != "")
	if config.Dial != nil {
		return server.Serve(cmd.Context(), listener, config)
	}

	if f.dataDir == "" {
		parent, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("%w, so give --data-dir", err)
		}
		f.dataDir = filepath.Join(parent, "hashloomd")
	}
	return serveEmbedded(cmd.Context(), listener, config, f.dataDir)
}

func serveEmbedded(ctx context.Context, listener net.Listener, config server.Config, dir string) error {
	config.Log.Info("starting the embedded etcd", "data_dir", dir)
	embedded, err := etcd.Embed(dir, config.Log)
	if err != nil {
		return err
	}
	config.Dial = embedded.Dial
	serving, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-embedded.Stopped()
		stop()
	}()
	if err = server.Serve(serving, listener, config); err == nil && ctx.Err() == nil {
		err = errors.New("the embedded etcd has stopped")
	}
	return errors.Join(err, embedded.Close())
}

// remoteDialer returns nil if the daemon is to embed its etcd.
func (f *serveFlags) remoteDialer(cmd *cobra.Command) (_ etcd.Dialer, err error) {
	if len(f.remote.Endpoints) == 0 {
		for _, flag := range []string{"etcd", "etcd-prefix", "etcd-ca", "etcd-cert", "etcd-user", "etcd-password-file"} {
			if cmd.Flags().Changed(flag) {
				return nil, command.Usagef("--%s needs the cluster's URLs in --etcd", flag)
			}
		}
		return nil, nil
	}
	if f.remote.TLS, err = connect.Trusting(f.etcdCA); err != nil {
		return nil, err
	}
	if f.remote.TLS, err = f.etcdPair.addTo(f.remote.TLS); err != nil {
		return nil, err
	}
	for i, endpoint := range f.remote.Endpoints {
		// etcd's client would drop TLS without a word.
		if f.remote.Endpoints[i] = strings.TrimSpace(endpoint); f.remote.TLS != nil && strings.HasPrefix(f.remote.Endpoints[i], "http://") {
			return nil, command.Usagef("--etcd: with certificates, %s must be https", endpoint)
		}
	}
	if f.remote.Password, err = connect.Secret(f.passwordFile, passwordVariable); err != nil {
		return nil, err
	}
	if (f.remote.Username == "") != (f.remote.Password == "") {
		return nil, command.Usagef("--etcd-user and a password go together: see --etcd-password-file")
	}
	return f.remote.Dial, nil
}

// A keyPair names the files of a certificate.
type keyPair struct{ cert, key string }

func (p *keyPair) register(cmd *cobra.Command, prefix, whose string) {
	cmd.Flags().StringVar(&p.cert, prefix+"-cert", "", whose+" certificate, a PEM `FILE`")
	cmd.Flags().StringVar(&p.key, prefix+"-key", "", whose+" private key, a PEM `FILE`")
	cmd.MarkFlagsRequiredTogether(prefix+"-cert", prefix+"-key")
}

// addTo returns config, which may be nil, with the certificate if there is one.
func (p *keyPair) addTo(config *tls.Config) (*tls.Config, error) {
	if p.cert == "" && p.key == "" {
		return config, nil
	}
	certificate, err := tls.LoadX509KeyPair(p.cert, p.key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", p.cert, p.key, err)
	}
	if config == nil {
		config = new(tls.Config)
	}
	config.Certificates = []tls.Certificate{certificate}
	return config, nil
}
