// Package load puts files into tables, as an ordinary client, in one transaction.
//
// A column's type and the way its numbers and dates are written hold for the whole
// file. They are first taken from its opening rows and checked while it loads; a
// value that contradicts them starts the load again after a survey of every row.
//
// This package is part of the engine's inside and has no stable API.
package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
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
	// Notices say why columns are text that mostly look like something else.
	Notices []string
}

// rowReader yields the rows of a file.
type rowReader interface {
	columns() []sourceColumn
	// next returns a record that lasts until the next call, or io.EOF.
	next() (*record, error)
}

type sourceColumn struct {
	name    string
	sqlType string // empty if it must be inferred
}

type record struct {
	line   int
	fields []field
	short  bool // it has fewer fields than it should
}

type field struct {
	text []byte
	kind fieldKind
}

func (f field) isFilled() bool { return len(bytes.TrimSpace(f.text)) > 0 }

type fieldKind uint8

const (
	absent     fieldKind = iota
	written              // by a person or a spreadsheet
	jsonString           // unquoted
	jsonValue
	exact // as the server reads it
)

// allows returns the readings that such a field may have, in a column whose type is known or not.
func (k fieldKind) allows(known bool) readings {
	if k == jsonString && known {
		k = written
	}
	return [...]readings{written: asAnything &^ asJSON, jsonString: asMoment | asTime, jsonValue: asBoolean | withPoint | asJSON, exact: 0}[k]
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
	t, err := l.findTable(l.ctx, name)
	if err != nil {
		return nil, describe(err)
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
	if err == nil && !t.exists {
		err = l.define(t.createStatement())
		for _, c := range t.columns {
			if notice := c.evidence.surprise(c.name); notice != "" {
				l.summary.Notices = append(l.summary.Notices, notice)
			}
		}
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
		return l.copyRows(l.ctx, t, columns, in.name, rows)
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

var (
	jsonArrayStart = regexp.MustCompile(`^\[\s*\{`)
	// A comment or a Markdown fence does not make a column of text of the objects below it.
	jsonLinesStart = regexp.MustCompile("^((#|//|```)[^\r\n]*[\r\n]+)*\\{")
)

// open starts a reading of a file, whose content tells its format.
func (l *loader) open(in *input) (rowReader, error) {
	r, compressed, err := in.bytes(l.progress(in))
	if err != nil {
		return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
	}
	if startsWith(r, "PAR1\x15") {
		if compressed {
			err = in.spool(r)
		}
		if err != nil {
			return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
		}
		return openParquet(in, l.progress(in))
	}
	w, err := decode(r, l.Encoding)
	if err != nil {
		return nil, err
	}
	switch start := bytes.TrimSpace(w.text); {
	case bytes.HasPrefix(start, []byte("-- MySQL dump")), bytes.Contains(start[:min(len(start), 200)], []byte("-- MariaDB dump")):
		return nil, errors.New("this is a MySQL dump; load it with --format mysqldump")
	case jsonArrayStart.Match(start):
		return nil, errors.New("this is one JSON array, and JSON Lines needs an object on each line; jq -c '.[]' converts it")
	case jsonLinesStart.Match(start):
		return newJSONLines(w, &in.keys), nil
	}
	return openDelimited(w, l.Options)
}
