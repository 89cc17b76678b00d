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
		Run: func(cmd *cobra.Command, _ []string) {
			version := "(devel)"
			if build, ok := debug.ReadBuildInfo(); ok {
				version = build.Main.Version
			}
			fmt.Fprintf(cmd.OutOrStdout(), "gpgo %s (follows PostgreSQL %s; %s %s/%s)\n", version, settings.ServerVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
