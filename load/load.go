// Package load puts files into tables, as an ordinary client, in one transaction.
// Package dataset reads them, as it does for the server's table functions.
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
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Options are the flags of gpgo load. The zero Options finds everything out from the files.
type Options struct {
	Table    string // as SQL spells it
	Format   string // "mysqldump", or empty
	Encoding string
	// Delimiter, Escape, Header (yes or no) and Null describe delimited text.
	Delimiter, Escape byte
	Header, Null      string
	// HeaderLine, if positive, is the line of the header or, without one, of the first row.
	HeaderLine int
	Sheet      string
	// Decimal (. or ,) and DateOrder (dmy or mdy) settle doubts.
	Decimal, DateOrder string
	RejectLimit        int
	// DryRun, if set, gets the statements that would create tables, and nothing is loaded.
	DryRun io.Writer
	// Stdin is the file named "-".
	Stdin io.Reader
	// Progress, if set, is told what is being done with a file, and how far it is. Any goroutine may call it.
	Progress func(step, file string, done, total int64)
}

func spellFlag(option, value string) string {
	if value == `\` {
		value = `'\'`
	}
	return strings.TrimSpace("--" + option + " " + value)
}

func (o *Options) tabular() tabular.Options {
	return tabular.Options{
		Options:  infer.Options{Decimal: o.Decimal, DateOrder: o.DateOrder, Spell: spellFlag},
		Encoding: o.Encoding, Delimiter: o.Delimiter, Escape: o.Escape, Null: o.Null,
		Header: o.Header, HeaderLine: o.HeaderLine, Sheet: o.Sheet,
	}
}

// Summary is what a load did.
type Summary struct {
	Tables []string
	// Columns are those of the last table, and Created says that it is new.
	Columns     []types.Field
	Created     bool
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
	// copies are those of the pipes among the inputs.
	copies []*tempfile.File
	// step is what progress is shown for.
	step string
}

// format prints and reads values as they travel to the server.
var format = types.DefaultFormat()

// Files loads what some paths, patterns or URLs name. On an error nothing is loaded.
func Files(ctx context.Context, conn *pgconn.PgConn, locations []string, o Options) (Summary, error) {
	l := &loader{Options: o, ctx: ctx, conn: conn, rejects: rejects{limit: o.RejectLimit}}
	defer func() {
		for _, copied := range l.copies {
			_ = copied.Close() // it was only read
		}
	}()
	targets, err := l.findTargets(locations)
	if err == nil {
		err = l.transaction(targets, true)
	}
	if errors.Is(err, infer.ErrRevise) {
		err = l.transaction(targets, false)
	}
	return l.summary, describe(err)
}

// describe words an error of the server's or of a reader's in one line.
func describe(err error) error {
	var parts []string
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		parts = []string{e.Message, e.Detail}
	} else if e, ok := errors.AsType[*pgerr.Error](err); ok {
		parts = []string{err.Error(), e.DetailText, e.HintText}
	} else {
		return err
	}
	return errors.New(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
}

func (l *loader) exec(sql string) error { return describe(l.conn.Exec(l.ctx, sql).Close()) }

// transaction loads everything. With fromSample, it infers the columns from each file's first rows only.
func (l *loader) transaction(targets []*target, fromSample bool) error {
	l.summary = Summary{}
	err := l.exec("BEGIN")
	for i := 0; i < len(targets) && err == nil; i++ {
		if l.Format == "mysqldump" {
			err = l.loadDumps(targets[i].inputs)
		} else {
			l.summary.Tables = append(l.summary.Tables, targets[i].table)
			err = l.loadTable(targets[i], fromSample && l.DryRun == nil)
		}
	}
	l.summary.Rejected = l.rejects.count
	if err == nil {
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

// sampleBytes is the size of such a sample.
const sampleBytes = 512 << 10

// survey finds how the files fit a table, or the columns that it should have.
func (l *loader) survey(t *table, inputs []dataset.Input, fromSample bool) (*dataset.Layout, error) {
	o := dataset.Options{Options: l.tabular(), Progress: l.progress}
	if t.exists {
		o.Table = t.name
		for _, c := range t.columns {
			o.Columns = append(o.Columns, types.Field{Name: c.name, Type: c.t})
		}
	}
	if fromSample {
		o.SampleBytes = sampleBytes
	}
	l.step = "reading"
	layout, err := dataset.Survey(l.ctx, inputs, o, format)
	l.step = "loading"
	return layout, err
}

func (l *loader) progress(file string, done, total int64) {
	if l.Progress != nil {
		l.Progress(l.step, file, done, total)
	}
}

func (l *loader) loadTable(to *target, fromSample bool) error {
	t, err := l.findTable(to.table)
	if err != nil {
		return err
	}
	layout, err := l.survey(t, to.inputs, fromSample)
	if err != nil {
		return err
	}
	l.summary.Notices = append(l.summary.Notices, layout.Notices...)
	l.summary.Columns = sliceutil.Map(layout.Columns, func(c *infer.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
	l.summary.Created = !t.exists
	if !t.exists {
		for _, c := range layout.Columns {
			t.columns = append(t.columns, &column{name: c.Name, t: c.Type})
		}
		err = l.define(t.createStatement())
	}
	for i := 0; i < len(to.inputs) && err == nil && l.DryRun == nil; i++ {
		err = l.loadFile(t, layout, layout.Files[i], to.inputs[i])
	}
	return err
}

// define runs a statement that makes or changes an object, or prints it in a dry run.
func (l *loader) define(sql string) error {
	if l.DryRun != nil {
		_, err := fmt.Fprintln(l.DryRun, sql)
		return err
	}
	return l.exec(sql)
}
