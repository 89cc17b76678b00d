package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/cmd/gpgo/backup"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy a running server's data to a directory that gpgo serve can open",
		Args:  cobra.ExactArgs(1),
	}
	describe := func(t backup.Totals) string {
		return fmt.Sprintf("%d files, %s", t.Files, humanize.IBytes(uint64(t.Bytes)))
	}
	return asClient(cmd, func(conn *pgconn.PgConn, args []string, progress *progressLine) (string, error) {
		totals, err := backup.Take(cmd.Context(), conn, args[0], func(t backup.Totals) { progress.show("%s", describe(t)) })
		return fmt.Sprintf("backed up %s to %s", describe(totals), args[0]), err
	})
}
