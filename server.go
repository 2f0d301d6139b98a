// Command zfeed is a GraphQL feed server whose pages never repeat or skip.
package main

import (
	"context"
	"os"

	"zfeed/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
