// Package regress runs SQL regression files, as pg_regress does: sql/NAME.sql
// must print expected/NAME.out under psql -X -a -q.
//
// As in Greenplum's suite, the rows of a query with no ORDER BY at its top level
// may come in any order, and output between the comments start_ignore and
// end_ignore is not compared. A file runs on PostgreSQL too, without its
// DISTRIBUTED clauses, unless it has the line "-- requires: gpgo" or one like
// "-- requires: 3 segments".
//
// This package is part of the engine's inside and has no stable API.
package regress

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/regress/psql"
)

// File is one regression file.
type File struct {
	Name         string
	script       string
	expectedPath string
}

// Files reads the regression files under dir.
func Files(dir string) (files []File, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, "sql"))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".sql"); ok {
			script, err := os.ReadFile(filepath.Join(dir, "sql", entry.Name()))
			if err != nil {
				return nil, err
			}
			files = append(files, File{name, string(script), filepath.Join(dir, "expected", name+".out")})
		}
	}
	return files, err
}

var requirement = regexp.MustCompile(`(?m)^-- requires: (?:gpgo|(\d+) segments?)\r?$`)

// Suits reports whether the file can run on a target.
func (f File) Suits(t Target) bool {
	m := requirement.FindStringSubmatch(f.script)
	return m == nil || !t.postgres && (m[1] == "" || t.url != "" || m[1] == strconv.Itoa(t.segments))
}

// step is some lines of a script and what they printed.
type step struct {
	input, output              string
	unordered, ignored, failed bool
}

// Check runs the file in an empty database and returns how its output differs
// from the expected, or "". With rewrite, it then makes them agree.
func (f File) Check(ctx context.Context, t Target, rewrite bool) (diff string, err error) {
	expected, err := os.ReadFile(f.expectedPath)
	if err != nil && (!rewrite || !errors.Is(err, fs.ErrNotExist)) {
		return "", err
	}
	steps, err := t.run(ctx, f.script)
	if err != nil {
		return "", err
	}
	diff, updated := compare(steps, strings.ReplaceAll(string(expected), "\r\n", "\n"))
	if !rewrite || diff == "" {
		return diff, nil
	}
	return diff, errors.Join(os.MkdirAll(filepath.Dir(f.expectedPath), 0o755), os.WriteFile(f.expectedPath, []byte(updated), 0o644))
}

var (
	distributedClause = regexp.MustCompile(`(?i)\s+DISTRIBUTED\s+(?:BY\s*\([^)]*\)|REPLICATED|RANDOMLY)`)
	ignoreMark        = regexp.MustCompile(`(?m)^\s*--\s*(start|end)_ignore`)
)

func (t Target) run(ctx context.Context, script string) (steps []step, err error) {
	err = t.WithDatabase(ctx, func(config *pgconn.Config) error {
		c, err := psql.Connect(ctx, config)
		if err != nil {
			return err
		}
		var out strings.Builder
		c.Out, c.Err, c.Quiet = &out, &out, true
		ignored := false
		err = c.Run(ctx, strings.NewReader(script), func(cmd psql.Command, run func(psql.Command) error) error {
			cmd.SQL = t.Adapt(cmd.SQL)
			for _, mark := range ignoreMark.FindAllStringSubmatch(cmd.Input, -1) {
				ignored = mark[1] == "start"
			}
			out.Reset()
			failures := c.Failures
			err := run(cmd)
			if last := len(steps) - 1; cmd.Input == "" && last >= 0 { // a second command on one line
				steps[last].output += out.String()
				steps[last].unordered = steps[last].unordered || cmd.Unordered
			} else {
				steps = append(steps, step{strings.ReplaceAll(cmd.Input, "\r\n", "\n"), out.String(), cmd.Unordered, ignored, c.Failures > failures})
			}
			if err != nil {
				return fmt.Errorf("%s%s%w", cmd.Input, out.String(), err)
			}
			return nil
		})
		return errors.Join(err, c.Close(ctx))
	})
	return steps, err
}

// compare finds each step's echoed input in the expected text, and compares the
// output that follows. The updated text keeps the expected output where it agrees.
func compare(steps []step, expected string) (diff, updated string) {
	var diffs, text strings.Builder
	for i, s := range steps {
		var want string
		var echoed bool
		if expected, echoed = strings.CutPrefix(expected, s.input); echoed {
			want, expected = cutOutput(expected, steps[i:])
		}
		if !echoed || !s.accepts(want) {
			fmt.Fprintf(&diffs, "%s%s\n", s.input, diffLines(want, s.output))
			want = s.output
		}
		text.WriteString(s.input + want)
	}
	if expected != "" {
		diffs.WriteString(diffLines(expected, ""))
	}
	return diffs.String(), text.String()
}

// cutOutput takes the first step's output off the expected text: all up to the
// input of the next step that the text has.
func cutOutput(expected string, steps []step) (output, rest string) {
	if size := len(steps[0].output); len(steps) > 1 && size <= len(expected) && strings.HasPrefix(expected[size:], steps[1].input) &&
		steps[0].accepts(expected[:size]) {
		return expected[:size], expected[size:]
	}
	for _, s := range steps[1:] {
		if at := strings.Index("\n"+expected, "\n"+s.input); at >= 0 {
			return expected[:at], expected[at:]
		}
	}
	return expected, ""
}

func (s step) accepts(want string) bool {
	got := strings.ReplaceAll(s.output, "\r\n", "\n")
	return s.ignored || got == want || s.unordered && slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(want)))
}

// diffLines shows what lies between the lines that two texts begin and end with.
func diffLines(want, got string) string {
	a, b := slices.Collect(strings.Lines(want)), slices.Collect(strings.Lines(got))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	var diff strings.Builder
	for i, lines := range [][]string{a, b} {
		for _, line := range lines {
			diff.WriteString([]string{"- ", "+ "}[i] + line)
		}
	}
	return diff.String()
}
