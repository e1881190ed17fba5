// Otomo is the AI layer of the Omarchy desktop.
package main

import (
	"os"

	"otomo/internal/cli"
)

func main() { os.Exit(cli.Main(cli.Arguments(os.Args[1:]))) }
