// Command hashloom brings the hashloom library to the shell. Run it with --help.
package main

import (
	"os"

	"github.com/hashloom/hashloom/internal/cli"
)

func main() { os.Exit(cli.Main()) }
