// Package load puts files into tables, as an ordinary client, in one transaction.
//
// A column's type and the way its numbers and dates are written hold for the whole
// file. They are first taken from its opening rows and checked while it loads; a
// value that contradicts them starts the load again after a survey of every row.
//
// This package is part of the engine's inside and has no stable API.
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/sql/parse"
)

// Options are the flags of gpgo load. The zero Options finds everything out from the files.
type Options struct {
	Table    string // as SQL spells it
	Format   string // "mysqldump", or empty
	Encoding string
	// Delimiter, Header (yes or no) and Null describe delimited text.
	Delimiter    byte
	Header, Null string
	// HeaderLine, if positive, is the line of the header or, without one, of the first row.
	HeaderLine int
	// Decimal (. or ,) and DateOrder (dmy or mdy) settle doubts.
	Decimal, DateOrder string
	RejectLimit        int
	// DryRun, if set, gets the statements that would create tables, and nothing is loaded.
	DryRun io.Writer
	// Stdin is the file named "-".
	Stdin    io.Reader
	Progress func(file string, done, total int64)
}

// Summary is what a load did.
type Summary struct {
	Tables      []string
	Rows        int64
	Rejected    int
	RejectsFile string
	// Skipped lists what a MySQL dump has that was not carried over.
	Skipped []string
	// Notices tell of what may surprise, such as a column of text that mostly looks like numbers.
	Notices []string
}

type loader struct {
	Options
	ctx     context.Context
	conn    *pgconn.PgConn
	summary Summary
	rejects rejects
}

// Files loads the files at some paths. On an error nothing is loaded.
func Files(ctx context.Context, conn *pgconn.PgConn, paths []string, o Options) (_ Summary, err error) {
	l := &loader{Options: o, ctx: ctx, conn: conn, rejects: rejects{limit: o.RejectLimit}}
	var inputs []*input
	for _, path := range paths {
		in, err := openInput(path, o.Stdin)
		defer in.close()
		if err != nil {
			return Summary{}, err
		}
		inputs = append(inputs, in)
	}
	if err = l.transaction(inputs, true); errors.Is(err, errRevise) {
		err = l.transaction(inputs, false)
	}
	return l.summary, err
}

func (l *loader) exec(sql string) error { return describe(l.conn.Exec(l.ctx, sql).Close()) }

// transaction loads everything. If it is hopeful, it trusts each file's first rows.
func (l *loader) transaction(inputs []*input, hopeful bool) (err error) {
	l.summary = Summary{}
	if err = l.exec("BEGIN"); err == nil && l.Format == "mysqldump" {
		err = each(inputs, l.loadDump)
	} else if err == nil {
		err = l.loadTables(inputs, hopeful && l.DryRun == nil)
	}
	if l.summary.Rejected = l.rejects.count; err == nil {
		l.summary.RejectsFile, err = l.rejects.save()
	}
	if err == nil {
		err = l.exec("COMMIT")
	}
	if err != nil {
		l.rejects.discard()
		_ = l.exec("ROLLBACK") // a broken connection rolls back too
	}
	return err
}

func each(inputs []*input, visit func(*input) error) error {
	for _, in := range inputs {
		if err := visit(in); err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
	}
	return nil
}

func (l *loader) loadTables(inputs []*input, hopeful bool) error {
	byTable := map[string][]*input{}
	for _, in := range inputs {
		name := l.Table
		if stem, _, _ := strings.Cut(filepath.Base(in.name), "."); name == "" {
			if name = parse.Quote(fold(stem, 0)); stem == "" || in.name == stdinName {
				return fmt.Errorf("name the table for %s with --table", in.name)
			}
		}
		if byTable[name] = append(byTable[name], in); !slices.Contains(l.summary.Tables, name) {
			l.summary.Tables = append(l.summary.Tables, name)
		}
	}
	for _, name := range l.summary.Tables {
		if err := l.loadTable(name, byTable[name], hopeful); err != nil {
			return err
		}
	}
	return nil
}

const firstRows = 10000

// plan finds a table, or the columns that it should have.
func (l *loader) plan(name string, inputs []*input, limit int) (*table, error) {
	t, err := l.findTable(name)
	if err != nil {
		return nil, err
	}
	t.surveyed = true
	if err := each(inputs, func(in *input) error {
		whole, err := l.survey(t, in, limit)
		t.surveyed = t.surveyed && whole
		return err
	}); err != nil {
		return nil, err
	}
	enough, err := t.decide()
	if !enough && !t.surveyed {
		return l.plan(name, inputs, math.MaxInt)
	}
	return t, err
}

func (l *loader) loadTable(name string, inputs []*input, hopeful bool) error {
	limit := math.MaxInt
	if hopeful {
		limit = firstRows
	}
	t, err := l.plan(name, inputs, limit)
	if err == nil && len(t.columns) == 0 {
		err = fmt.Errorf("%s names no column", inputs[0].name)
	}
	if err != nil {
		return err
	}
	l.summary.Notices = append(l.summary.Notices, t.notices...)
	if !t.exists {
		err = l.define(t.createStatement())
	}
	if err != nil || l.DryRun != nil {
		return err
	}
	return each(inputs, func(in *input) error {
		rows, err := l.open(in)
		if err != nil {
			return err
		}
		columns, err := l.match(t, rows.columns(), nil, false)
		if err != nil || len(columns) == 0 {
			return err
		}
		return l.copyRows(t, columns, in.name, rows)
	})
}

// define runs a statement that makes or changes an object, or prints it in a dry run.
func (l *loader) define(sql string) error {
	if l.DryRun != nil {
		_, err := fmt.Fprintln(l.DryRun, sql)
		return err
	}
	return l.exec(sql)
}

func (l *loader) progress(in *input) func(done, total int64) {
	return func(done, total int64) {
		if l.Progress != nil {
			l.Progress(in.name, done, total)
		}
	}
}
