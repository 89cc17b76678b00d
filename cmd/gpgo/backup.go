package main

import (
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gpgo/gpgo/cmd/gpgo/backup"
)

func backupCommand() *cobra.Command {
	var dsn string
	cmd := &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy a running server's data to a directory that gpgo serve can open",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			conn, err := pgconn.Connect(cmd.Context(), dsn)
			if err != nil {
				return err
			}
			defer conn.Conn().Close()
			describe := func(t backup.Totals) string {
				return fmt.Sprintf("%d files, %s", t.Files, humanize.IBytes(uint64(t.Bytes)))
			}
			show := func(string) {}
			if term.IsTerminal(int(os.Stderr.Fd())) {
				show = func(line string) { fmt.Fprint(os.Stderr, "\r\033[K", line) }
			}
			totals, err := backup.Take(cmd.Context(), conn, args[0], func(t backup.Totals) { show(describe(t)) })
			if show(""); err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "backed up %s to %s\n", describe(totals), args[0])
			}
			return err
		},
	}
	cmd.Flags().StringVar(&dsn, "dsn", "", "connection string (default: the PG* variables)")
	return cmd
}
