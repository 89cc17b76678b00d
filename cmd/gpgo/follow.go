package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/cmd/gpgo/follow"
	"github.com/gpgo/gpgo/source/postgres/conninfo"
)

func followCommand() *cobra.Command {
	var o follow.Options
	cmd := &cobra.Command{
		Use:   "follow SOURCE",
		Short: "Make a server a live replica of the PostgreSQL that a connection string names",
		Args:  cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Name, "name", "", "name of the subscription and its slot (default: gpgo_ and the source's database)")
	flags.StringVar(&o.Publication, "publication", "", "publication to use, or to create (default: the subscription's name)")
	flags.StringArrayVar(&o.Tables, "table", nil, "a table to publish; may be repeated (default: all)")
	flags.BoolVar(&o.History, "history", false, "make keyed tables, which remember their past")
	return asClient(cmd, func(conn *pgconn.PgConn, args []string, progress *progressLine) (string, error) {
		source, err := sourceConfig(args[0])
		if err != nil {
			return "", err
		}
		o.Source = conninfo.WithPassword(args[0], source.Password)
		o.Name = cmp.Or(o.Name, "gpgo_"+notInSlotName.ReplaceAllString(strings.ToLower(cmp.Or(source.Database, source.User)), "_"))
		o.Publication = cmp.Or(o.Publication, o.Name)
		o.Progress = progress.show
		o.Say = func(format string, args ...any) {
			progress.clear()
			fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
		}
		return "", follow.Run(cmd.Context(), conn, o)
	})
}

var notInSlotName = regexp.MustCompile(`[^a-z0-9_]`)

// sourceConfig reads a source's connection string without the PG* variables, which are for gpgo. Its password may be in ~/.pgpass.
func sourceConfig(text string) (*pgconn.Config, error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") && name != "PGPASSFILE" {
			if err := os.Unsetenv(name); err != nil {
				return nil, err
			}
		}
	}
	return conninfo.Parse(text, true)
}
