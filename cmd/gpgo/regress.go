package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/client/sqllogictest"
)

// regression is one run of gpgo regress.
type regression struct {
	out           io.Writer
	target        pgregress.Target
	names         []string
	rewrite       bool
	files, failed int
}

func regressCommand() *cobra.Command {
	var r regression
	var segments int
	var server string
	cmd := &cobra.Command{
		Use:   "regress DIR [NAME...]",
		Short: "Run regression files",
		Long: "Run DIR/sql/*.sql against DIR/expected/*.out, and DIR/*.test as sqllogictest files.\n" +
			"Each file gets an empty database. Names choose some of the files.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.out, r.names, r.target = cmd.OutOrStdout(), args[1:], pgregress.Scratch(segments)
			if server != "" {
				if r.target, err = pgregress.Server(cmd.Context(), server); err != nil {
					return err
				}
			}
			return r.run(cmd.Context(), args[0])
		},
	}
	cmd.Flags().IntVar(&segments, "segments", 3, "segments of the scratch servers")
	cmd.Flags().StringVar(&server, "server", "", "connection string of a running gpgo or PostgreSQL to use instead")
	cmd.Flags().BoolVar(&r.rewrite, "rewrite", false, "make the expected files agree with the output")
	return cmd
}

func (r *regression) chosen(name string) bool {
	return len(r.names) == 0 || slices.Contains(r.names, name)
}

func (r *regression) report(name, problems string) {
	r.files++
	if problems == "" {
		fmt.Fprintf(r.out, "ok      %s\n", name)
		return
	}
	r.failed++
	fmt.Fprintf(r.out, "FAILED  %s\n%s\n", name, problems)
}

func (r *regression) run(ctx context.Context, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == "sql" {
			err = r.runScripts(ctx, dir)
		} else if name, ok := strings.CutSuffix(entry.Name(), ".test"); ok && r.chosen(name) {
			err = r.runLogicTest(ctx, filepath.Join(dir, entry.Name()))
		}
		if err != nil {
			return err
		}
	}
	switch {
	case r.files == 0:
		return fmt.Errorf("no files to run in %s", dir)
	case r.failed > 0:
		return fmt.Errorf("%d of %d files failed", r.failed, r.files)
	}
	return nil
}

func (r *regression) runScripts(ctx context.Context, dir string) error {
	files, err := pgregress.Files(dir)
	for _, f := range files {
		if !r.chosen(f.Name) || !f.Suits(r.target) {
			continue
		}
		switch diff, err := f.Check(ctx, r.target, r.rewrite); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			r.report(f.Name, err.Error())
		case r.rewrite && diff != "":
			r.report(f.Name+" (rewritten)", "")
		default:
			r.report(f.Name, diff)
		}
	}
	return err
}

func (r *regression) runLogicTest(ctx context.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return r.target.WithConnection(ctx, func(conn *pgconn.PgConn) error {
		records, failures := sqllogictest.Run(ctx, conn, string(text))
		var problems strings.Builder
		for _, f := range failures {
			fmt.Fprintf(&problems, "line %d: %s\n%s\n", f.Line, f.Problem, f.SQL)
		}
		r.report(fmt.Sprintf("%s: %d of %d records", filepath.Base(path), records-len(failures), records), problems.String())
		return ctx.Err()
	})
}
