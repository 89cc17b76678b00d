package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/cmd/gpgo/backup"
	"github.com/gpgo/gpgo/cmd/gpgo/outdir"
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/objstore"
)

func filesAndBytes(files int, bytes int64) string {
	return fmt.Sprintf("%d files, %s", files, humanize.IBytes(uint64(bytes)))
}

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup DIR|URL",
		Short: "Copy a running server's data to a directory that gpgo serve can open, or to an archive",
		Long: "Copy a running server's data to an empty directory, which gpgo serve can open.\n" +
			"Given a URL with s3:// or file://, add a backup to the archive there, and copy only the files that it lacks.",
		Args: cobra.ExactArgs(1),
	}
	cmd.AddCommand(listCommand(), pruneCommand())
	return asClient(cmd, func(conn *pgconn.PgConn, args []string, progress *progressLine) (string, error) {
		show := func(t backup.Totals) { progress.show("%s", filesAndBytes(t.Files, t.Bytes)) }
		if objstore.Scheme(args[0]) == "" && !archive.IsIn(args[0]) {
			totals, err := backup.Take(cmd.Context(), conn, args[0], show)
			if errors.Is(err, outdir.ErrNotEmpty) {
				err = fmt.Errorf("%w; to keep several backups in one folder, give a new one as file://PATH", err)
			}
			return fmt.Sprintf("backed up %s to %s", filesAndBytes(totals.Files, totals.Bytes), args[0]), err
		}
		to, err := archive.OpenToWrite(args[0], "")
		if err != nil {
			return "", err
		}
		taken, copied, err := backup.Add(cmd.Context(), conn, to, show)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("backed up %s to %s; copied %s", filesAndBytes(len(taken.Files), taken.Bytes()), to.Name, filesAndBytes(copied.Files, copied.Bytes)), nil
	})
}

// momentLayout is how times are shown. --to-time reads it back.
const momentLayout = "2006-01-02 15:04:05.000000Z07:00"

func showMoment(t time.Time) string { return t.UTC().Format(momentLayout) }

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list URL",
		Short: "List an archive's backups, and the times that each can restore",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			from, err := archive.Open(args[0])
			if err != nil {
				return err
			}
			var lines []string
			err = from.List(cmd.Context(), func(s archive.Span) {
				lines = append(lines, fmt.Sprintf("%s\t%s\t%d\t%s\n", showMoment(s.Time), showMoment(s.Until()), len(s.Files), humanize.IBytes(uint64(s.Bytes()))))
			})
			if err != nil {
				return err
			}
			if lines == nil {
				return fmt.Errorf("%s has %w", from.Name, archive.ErrNoBackup)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, err = fmt.Fprint(table, "TAKEN\tCOMMITS UNTIL\tFILES\tSIZE\n", strings.Join(lines, ""))
			return errors.Join(err, table.Flush())
		},
	}
}

func pruneCommand() *cobra.Command {
	var keep period
	cmd := &cobra.Command{
		Use:   "prune URL --keep PERIOD",
		Short: "Remove from an archive what only older times need",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if keep <= 0 {
				return errors.New("--keep must say how far back the archive is to reach, such as 30d")
			}
			from, err := archive.Open(args[0])
			if err != nil {
				return err
			}
			now := time.Now()
			pruned, err := from.Prune(cmd.Context(), now.Add(-time.Duration(keep)), now)
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "removed %s and %s\n", count(pruned.Backups, "backup"), filesAndBytes(pruned.Files, pruned.Bytes))
			}
			return err
		},
	}
	cmd.Flags().Var(&keep, "keep", "how far back the archive is to reach, such as 36h or 30d; the newest backup always stays")
	return cmd
}

// period is a flag's length of time, which may be in days. It is negative for the word forever.
type period time.Duration

func (p *period) Set(text string) error {
	if text == "forever" {
		*p = -1
		return nil
	}
	perUnit := int64(1)
	if days, inDays := strings.CutSuffix(text, "d"); inDays && !strings.ContainsAny(days, "hms") {
		text, perUnit = days+"h", 24
	}
	length, err := time.ParseDuration(text)
	if err != nil || length <= 0 || int64(length) > math.MaxInt64/perUnit {
		return errors.New("expected a period such as 36h or 30d")
	}
	*p = period(int64(length) * perUnit)
	return nil
}

func (p *period) String() string { return strconv.FormatInt(int64(*p), 10) }
func (*period) Type() string     { return "period" }
