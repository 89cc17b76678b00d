package main

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo/cmd/gpgo/outdir"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/datadir"
)

func restoreCommand() *cobra.Command {
	var dir, toTime string
	cmd := &cobra.Command{
		Use:   "restore URL --data DIR",
		Short: "Restore an archive's newest state, or that of a moment, to an empty directory",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" {
				return errors.New("--data must name the directory to restore to")
			}
			var moment time.Time
			if cmd.Flags().Changed("to-time") {
				var err error
				if moment, err = parseMoment(toTime); err != nil {
					return err
				}
			}
			return outdir.Fill(dir, 0o700, func() error { return restore(cmd, args[0], moment, dir) })
		},
	}
	cmd.Flags().StringVar(&dir, "data", "", "data directory, which must be missing or empty")
	cmd.Flags().StringVar(&toTime, "to-time", "", "moment to restore, with its time zone, such as '2026-03-01 14:30:00+01' (default: the newest)")
	return cmd
}

// parseMoment reads a timestamptz. It refuses one without a zone, which could be hours off.
func parseMoment(text string) (time.Time, error) {
	var readings []time.Time
	now := time.Now()
	for _, zone := range []*time.Location{time.UTC, time.FixedZone("", 60*60)} {
		format := types.DefaultFormat()
		format.TimeZone, format.Now = zone, now
		value, err := types.Timestamptz.Parse(nil, []byte(text), format)
		if err != nil || value.Word == math.MinInt64 || value.Word == math.MaxInt64 {
			return time.Time{}, fmt.Errorf("--to-time %q is not a time such as '2026-03-01 14:30:00+01'", text)
		}
		readings = append(readings, time.UnixMicro(value.Word-datetime.FromTime(time.Unix(0, 0))))
	}
	if !readings[0].Equal(readings[1]) {
		return time.Time{}, fmt.Errorf("--to-time %q has no time zone: add one, such as Z, +01 or Europe/Paris", text)
	}
	return readings[0], nil
}

func restore(cmd *cobra.Command, location string, moment time.Time, dir string) error {
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	from, err := archive.Open(location)
	if err != nil {
		return err
	}
	restored, err := storage.Restore(cmd.Context(), from, moment, dir, storage.Options{Logger: slog.New(slog.DiscardHandler)})
	if _, statErr := os.Stat(filepath.Join(location, datadir.BackupFile)); errors.Is(err, archive.ErrNoBackup) && statErr == nil {
		return fmt.Errorf("%s is no archive but a single backup: copy it, and gpgo serve opens the copy", location)
	}
	if err != nil {
		return err
	}
	report, err := session.Check(cmd.Context(), dir)
	if err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		// The server had these problems too, and the rest of its data may be badly needed.
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: gpgo check finds problems in what was archived:\n%v\n", errors.Join(report.Problems...))
	}
	if !restored.GapUntil.IsZero() {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: the archive lacks the commits between %s and %s\n", showMoment(restored.Time), showMoment(restored.GapUntil))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "restored %s to %s, as of %s\n", filesAndBytes(restored.Files, restored.Bytes), dir, showMoment(restored.Time))
	return err
}
