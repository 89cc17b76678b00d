package main

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/cmd/gpgo/export"
)

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR [TABLE...]",
		Short: "Write one snapshot of all or some tables as Parquet, with a script for Spark SQL",
		Args:  cobra.MinimumNArgs(1),
	}
	return asClient(cmd, func(conn *pgconn.PgConn, args []string, progress *progressLine) (string, error) {
		var tables []string
		for _, written := range args[1:] {
			tables = append(tables, tableName(written))
		}
		s, err := export.Tables(cmd.Context(), conn, args[0], tables, func(table string, rows int64) { progress.show("%s: %d rows so far", table, rows) })
		progress.clear()
		for _, notice := range s.Notices {
			fmt.Fprintln(cmd.ErrOrStderr(), "notice:", notice)
		}
		return fmt.Sprintf("exported %s of %s to %s", count(s.Rows, "row"), count(s.Tables, "table"), args[0]), err
	})
}
