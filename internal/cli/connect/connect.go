// Package connect holds the flags with which a command reaches hashloomd.
package connect

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/hashloom/hashloom/cluster"
	"github.com/hashloom/hashloom/internal/cli/command"
	"github.com/hashloom/hashloom/internal/input"
)

// TokenVariable names the environment variable that holds the service's token.
const TokenVariable = "HASHLOOM_TOKEN"

const maxSecret = 4096

// Flags name a service and one of its tables.
type Flags struct {
	Servers       []string
	Table         string
	tokenFile, ca string
}

// Register adds --server, --table, --token-file and --ca.
func (f *Flags) Register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.Servers, "server", nil, "the daemons, as `URL,...` (default "+cluster.DefaultServer+")")
	cmd.Flags().StringVar(&f.Table, "table", "", "the table's `NAME`")
	TokenFlag(cmd, &f.tokenFile)
	cmd.Flags().StringVar(&f.ca, "ca", "", "trust the daemons' certificates by the authorities in this PEM `FILE`")
}

// TokenFlag adds --token-file. The token itself is no flag, because other users
// can read a command line.
func TokenFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "token-file", "", "read the service's token from `FILE` (default $"+TokenVariable+")")
}

// Client returns a client that logs to log.
func (f *Flags) Client(log *slog.Logger) (*cluster.Client, error) {
	config := cluster.Config{Logger: log}
	for _, server := range f.Servers {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") && f.ca != "" {
			server = "https://" + server
		} else if !strings.Contains(server, "://") {
			server = "http://" + server
		}
		config.Servers = append(config.Servers, server)
	}
	var err error
	if config.Token, err = Secret(f.tokenFile, TokenVariable); err != nil {
		return nil, err
	}
	if config.TLS, err = Trusting(f.ca); err != nil {
		return nil, err
	}
	client, err := cluster.NewClient(config)
	if err != nil {
		return nil, command.Usagef("--server: %v", err)
	}
	return client, nil
}

// Secret returns the one line in the file at path or, with no path, the value of
// an environment variable.
func Secret(path, variable string) (string, error) {
	if path == "" {
		return strings.TrimSpace(os.Getenv(variable)), nil
	}
	var secret string
	err := input.With(path, func(file *input.File) error {
		data, err := io.ReadAll(io.LimitReader(file, maxSecret+1))
		secret = strings.TrimSpace(string(data))
		if err == nil && (secret == "" || len(data) > maxSecret || strings.ContainsFunc(secret, unicode.IsControl)) {
			return fmt.Errorf("%s: a secret is one line of 1 to %d bytes", file.Name, maxSecret)
		}
		return err
	})
	return secret, err
}

// Trusting returns a TLS configuration that trusts the authorities in a PEM file,
// or nil if there is no path.
func Trusting(path string) (*tls.Config, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%s: there is no PEM certificate", path)
	}
	return &tls.Config{RootCAs: authorities}, nil
}

// Logger returns a logger for standard error.
func Logger() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }
