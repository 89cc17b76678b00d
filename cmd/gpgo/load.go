package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/load"
	"github.com/gpgo/gpgo/sql/parse"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	*c.value = strings.ToLower(word)
	if !slices.Contains(c.words, *c.value) {
		return fmt.Errorf("it must be %s", strings.Join(c.words, " or "))
	}
	return nil
}

func loadCommand() *cobra.Command {
	var o load.Options
	var delimiter, escape string
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "load FILE...",
		Short: "Load CSV, TSV, JSON, Parquet, Excel workbooks or a MySQL dump into tables",
		Long: "Load files, which may be compressed or zipped, in one transaction. A FILE may also be a folder, a pattern,\n" +
			"or a URL with s3:// or https://; - is standard input. A missing table is created, with types that hold for all its files.",
		Args: cobra.MinimumNArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Table, "table", "", "the table, as SQL names it (default: the file's name up to its first dot)")
	flags.Var(choice{&o.Format, []string{"auto", "mysqldump"}}, "format", "only a MySQL dump needs to be named")
	flags.StringVar(&o.Encoding, "encoding", "", "encoding of text without a byte order mark, such as windows-1252 (default UTF-8)")
	flags.StringVar(&delimiter, "delimiter", "", `what separates fields, such as ; or \t (default: found from the file)`)
	flags.Var(choice{&escape, []string{`"`, `\`}}, "escape", "what precedes a quote within quotes (default: found from the file)")
	flags.StringVar(&o.Sheet, "sheet", "", "the sheet of a workbook (default: the first)")
	flags.Var(choice{&o.Header, []string{"yes", "no"}}, "header", "whether the first row names the columns")
	flags.IntVar(&o.HeaderLine, "header-line", 0, "the line of the header; all above it is passed over (default: found from the file)")
	flags.StringVar(&o.Null, "null", "", "an unquoted field that means NULL, besides the empty one")
	flags.Var(choice{&o.Decimal, []string{".", ","}}, "decimal", "the decimal mark, where the file leaves doubt")
	flags.Var(choice{&o.DateOrder, []string{"dmy", "mdy"}}, "date-order", "the order of day and month, where the file leaves doubt")
	flags.IntVar(&o.RejectLimit, "reject-limit", 0, "save up to this many bad rows to a file, and load the rest")
	flags.BoolVar(&dryRun, "dry-run", false, "print the CREATE TABLE and load nothing")
	return asClient(cmd, func(conn *pgconn.PgConn, paths []string, progress *progressLine) (_ string, err error) {
		delimiter = strings.ReplaceAll(delimiter, `\t`, "\t")
		if len(delimiter) > 1 || strings.ContainsAny(delimiter, "\"\r\n ") {
			return "", errors.New("--delimiter must be one ASCII character, and not a quote, a space or a line end")
		} else if delimiter != "" {
			o.Delimiter = delimiter[0]
		}
		if escape != "" {
			o.Escape = escape[0]
		}
		if o.Table != "" {
			o.Table = tableName(o.Table)
		}
		if dryRun {
			o.DryRun = cmd.OutOrStdout()
		}
		o.Stdin = cmd.InOrStdin()
		o.Progress = func(step, file string, done, total int64) {
			if total > 0 {
				progress.show("%s %q: %d%%", step, file, 100*done/total)
			} else {
				progress.show("%s %q: %d MB", step, file, done>>20)
			}
		}
		s, err := load.Files(cmd.Context(), conn, paths, o)
		progress.clear()
		if err != nil {
			return "", err
		}
		for _, object := range s.Skipped {
			fmt.Fprintln(cmd.ErrOrStderr(), "not carried over:", object)
		}
		for _, notice := range s.Notices {
			fmt.Fprintln(cmd.ErrOrStderr(), "notice:", notice)
		}
		summary := fmt.Sprintf("loaded %s into %s", count(s.Rows, "row"), strings.Join(s.Tables, ", "))
		if dryRun {
			return "", nil
		} else if s.Rejected > 0 {
			summary += fmt.Sprintf("; saved %s to %s", count(s.Rejected, "bad row"), s.RejectsFile)
		}
		return summary, nil
	})
}

// tableName spells a name safely for SQL. One that is not a valid, perhaps qualified, name is taken as it stands.
func tableName(written string) string {
	parts, ok := parse.SplitNames(written, '.')
	if !ok || len(parts) == 0 {
		parts = []string{written}
	}
	for i, part := range parts {
		parts[i] = parse.Quote(part)
	}
	return strings.Join(parts, ".")
}
