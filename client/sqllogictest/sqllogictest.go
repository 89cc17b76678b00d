// Package sqllogictest runs files in the format of SQLite's sqllogictest, as the
// engine "postgresql".
//
// This package is part of the engine's inside and has no stable API.
package sqllogictest

import (
	"context"
	"crypto/md5"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const engine = "postgresql"

// Failure is a record that did not give its expected result.
type Failure struct {
	Line         int
	SQL, Problem string
}

// Run executes a file's records in order, and returns how many applied.
func Run(ctx context.Context, conn *pgconn.PgConn, file string) (records int, failures []Failure) {
	lines := strings.Split(strings.ReplaceAll(file, "\r\n", "\n"), "\n")
	var end int
	for start := 0; start < len(lines) && !conn.IsClosed(); start = end + 1 {
		for end = start; end < len(lines) && strings.TrimSpace(lines[end]) != ""; {
			end++
		}
		header, body := parseRecord(lines[start:end])
		if len(header) == 0 || header[0] == "hash-threshold" {
			continue
		} else if header[0] == "halt" {
			break
		}
		records++
		sql, want := body, []string(nil)
		if i := slices.Index(body, "----"); i >= 0 {
			sql, want = body[:i], body[i+1:]
		}
		if err := check(ctx, conn, header, strings.Join(sql, "\n"), want); err != nil {
			failures = append(failures, Failure{start + 1, strings.Join(sql, "\n"), err.Error()})
		}
	}
	return records, failures
}

// parseRecord returns no header for a record that is meant for other engines.
func parseRecord(lines []string) (header, body []string) {
	for i, line := range lines {
		switch words := strings.Fields(line); {
		case line[0] == '#':
		case len(words) < 2 || words[0] != "skipif" && words[0] != "onlyif":
			return words, lines[i+1:]
		case (words[1] == engine) == (words[0] == "skipif"):
			return nil, nil
		}
	}
	return nil, nil
}

func check(ctx context.Context, conn *pgconn.PgConn, header []string, sql string, want []string) error {
	if len(header) < 2 || header[0] != "statement" && header[0] != "query" {
		return fmt.Errorf("unknown record %q", header)
	}
	results, err := conn.Exec(ctx, sql).ReadAll()
	switch {
	case header[1] == "error" && err == nil:
		return fmt.Errorf("succeeded, but should fail")
	case header[1] == "error":
		return nil
	case err != nil || header[0] == "statement":
		return err
	}
	var rows [][]string
	for _, result := range results {
		for _, row := range result.Rows {
			if len(row) != len(header[1]) {
				return fmt.Errorf("%d columns, want %d", len(row), len(header[1]))
			}
			values := make([]string, len(row))
			for i, value := range row {
				values[i] = render(value, header[1][i])
			}
			rows = append(rows, values)
		}
	}
	if slices.Contains(header, "rowsort") {
		slices.SortFunc(rows, slices.Compare)
	}
	got := slices.Concat(rows...)
	if slices.Contains(header, "valuesort") {
		slices.Sort(got)
	}
	if len(want) == 1 && strings.Contains(want[0], " values hashing to ") {
		got = []string{fmt.Sprintf("%d values hashing to %x", len(got), md5.Sum([]byte(strings.Join(got, "\n")+"\n")))}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("got %.200s, want %.200s", strings.Join(got, " "), strings.Join(want, " "))
	}
	return nil
}

// render writes a value as a column of type I, R or T.
func render(value []byte, columnType byte) string {
	text := string(value)
	number, _ := strconv.ParseFloat(text, 64)
	_, notInteger := strconv.ParseInt(text, 10, 64)
	switch {
	case value == nil:
		return "NULL"
	case columnType == 'I' && text == "t":
		return "1"
	case columnType == 'I' && notInteger != nil:
		return strconv.FormatInt(int64(number), 10)
	case columnType == 'R':
		return strconv.FormatFloat(number, 'f', 3, 64)
	case text == "":
		return "(empty)"
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '@'
		}
		return r
	}, text)
}
