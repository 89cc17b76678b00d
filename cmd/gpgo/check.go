package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/session"
)

func checkCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Verify a data directory that no server is using",
		Long:  "Verify every checksum, each row's placement and id, and the unique keys, foreign keys and NOT NULL columns.\nNothing in the directory is changed.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := session.Check(cmd.Context(), dir)
			if err != nil {
				return err
			}
			for _, problem := range report.Problems {
				fmt.Fprintln(cmd.ErrOrStderr(), problem)
			}
			if len(report.Problems) > 0 {
				return fmt.Errorf("problems found in %s: %d", dir, len(report.Problems))
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "ok: %d tables, %d files, %d rows\n", report.Tables, report.Files, report.Rows)
			return err
		},
	}
	cmd.Flags().StringVar(&dir, "data", "./gpgo-data", "data directory")
	return cmd
}
