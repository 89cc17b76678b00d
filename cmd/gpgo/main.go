// Gpgo is an analytical database that speaks PostgreSQL's protocol, and its tools.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "gpgo",
		Short:         "An analytical database that speaks PostgreSQL's protocol",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRunE: applyEnvironment,
	}
	root.AddCommand(serveCommand(), sqlCommand(), checkCommand(), regressCommand())
	root.AddCommand(loadCommand(), followCommand(), exportCommand(), backupCommand(), restoreCommand(), trinoConfigCommand(), versionCommand())
	for _, cmd := range commandsBelow(root) {
		check := cmd.Args
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check != nil && check(cmd, args) != nil {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetVersionTemplate("{{.Version}}\n")
	return root
}

func commandsBelow(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		all = append(append(all, cmd), commandsBelow(cmd)...)
	}
	return all
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "gpgo:", err)
		os.Exit(1)
	}
}
