package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/session/settings"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print gpgo's version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), version()) },
	}
}

func version() string {
	own := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		own = build.Main.Version
	}
	return fmt.Sprintf("gpgo %s (follows PostgreSQL %s; %s %s/%s)", own, settings.ServerVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
