// Command hashloomd serves live placement tables, and proxies requests by them.
// Run it with --help.
package main

import (
	"os"

	"github.com/hashloom/hashloom/cmd/hashloomd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
