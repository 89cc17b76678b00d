// Package pgregress runs SQL regression files, as pg_regress does: sql/NAME.sql
// must print expected/NAME.out under psql -X -a -q.
//
// As in Greenplum's suite, the rows of a query with no ORDER BY at its top level
// may come in any order, and output between the comments start_ignore and
// end_ignore is not compared. A file runs on PostgreSQL too, without its
// DISTRIBUTED clauses, unless it has the line "-- requires: gpgo" or one like
// "-- requires: 3 segments".
//
// This package is part of the engine's inside and has no stable API.
package pgregress

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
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
	match := requirement.FindStringSubmatch(f.script)
	if match == nil {
		return true
	}
	if t.postgres {
		return false
	}
	// A running server's segments are its user's choice.
	segments := match[1]
	return segments == "" || t.url != "" || segments == strconv.Itoa(t.segments)
}

// Check runs the file in an empty database and returns how its output differs
// from the expected, or "". With rewrite, it then makes them agree.
func (f File) Check(ctx context.Context, t Target, rewrite bool) (diff string, err error) {
	expected, err := os.ReadFile(f.expectedPath)
	if err != nil && (!rewrite || !errors.Is(err, fs.ErrNotExist)) {
		return "", err
	}
	steps, err := t.Run(ctx, f.script)
	if err != nil {
		return "", err
	}
	diff, updated := compare(steps, strings.ReplaceAll(string(expected), "\r\n", "\n"))
	if !rewrite || diff == "" {
		return diff, nil
	}
	if err := os.MkdirAll(filepath.Dir(f.expectedPath), 0o755); err != nil {
		return diff, err
	}
	return diff, os.WriteFile(f.expectedPath, []byte(updated), 0o644)
}
