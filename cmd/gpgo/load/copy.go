package load

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// copier is the reader of one COPY's data, in its text format.
type copier struct {
	*loader
	table   *table
	file    string
	rows    rowReader
	columns []*column
	pending []byte
	buffer  []byte
	sent    int
	// jumps has each row that does not stand on the line after the one before.
	jumps []jump
	err   error
}

type jump struct{ row, line int }

// maxJumps bounds the memory for finding a row's line.
const maxJumps = 1 << 20

// copyRows sends rows to the given columns of a table.
func (l *loader) copyRows(t *table, columns []*column, file string, rows rowReader) error {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = parse.Quote(c.name)
	}
	c := &copier{loader: l, table: t, file: file, rows: rows, columns: columns}
	tag, err := l.conn.CopyFrom(l.ctx, c, fmt.Sprintf("COPY %s (%s) FROM STDIN", t.name, strings.Join(names, ", ")))
	l.summary.Rows += tag.RowsAffected()
	serverErr, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case refused && serverErr.Code != string(pgerr.QueryCanceled):
		return c.locate(serverErr)
	case refused && c.err != nil && !errors.Is(c.err, io.EOF):
		return c.err
	}
	return err
}

var copyContext = regexp.MustCompile(`, line (\d+)(, column [^:]*)?`)

// locate words the server's refusal of a row with that row's line in the file.
func (c *copier) locate(e *pgconn.PgError) error {
	m := copyContext.FindStringSubmatch(e.Where)
	if m == nil {
		return describe(e)
	}
	row, _ := strconv.Atoi(m[1])
	i := sort.Search(len(c.jumps), func(i int) bool { return c.jumps[i].row > row }) - 1
	if i < 0 || i == maxJumps-1 {
		return fmt.Errorf("row %d%s: %w", row, m[2], describe(e))
	}
	return fmt.Errorf("line %d%s: %w", c.jumps[i].line+row-c.jumps[i].row, m[2], describe(e))
}

// describe words an error of the server's or of a type's in one line.
func describe(err error) error {
	var message, detail string
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		message, detail = e.Message, e.Detail
	} else if e, ok := errors.AsType[*pgerr.Error](err); ok {
		message, detail = e.Message, e.DetailText
	} else {
		return err
	}
	return errors.New(strings.TrimSuffix(message+": "+detail, ": "))
}

func (c *copier) Read(p []byte) (int, error) {
	if len(c.pending) == 0 {
		for c.buffer = c.buffer[:0]; len(c.buffer) < len(p) && c.err == nil; {
			c.err = c.addRow()
		}
		if c.pending = c.buffer; len(c.pending) == 0 {
			return 0, c.err
		}
	}
	n := copy(p, c.pending)
	c.pending = c.pending[n:]
	return n, nil
}

func (c *copier) addRow() error {
	r, err := c.rows.next()
	if err != nil {
		return err
	}
	if len(r.fields) > len(c.columns) { // a key that no earlier line had
		return errRevise
	}
	start := len(c.buffer)
	if err := c.appendRow(r); err != nil {
		if c.buffer = c.buffer[:start]; errors.Is(err, errRevise) {
			return err
		}
		return c.rejects.add(c.file, r, err)
	}
	c.sent++
	if n := len(c.jumps); n == 0 || n < maxJumps && c.jumps[n-1].line-c.jumps[n-1].row != r.line-c.sent {
		c.jumps = append(c.jumps, jump{c.sent, r.line})
	}
	return nil
}

func (c *copier) appendRow(r *record) error {
	if r.short {
		return fmt.Errorf("column %q: the row ends before it", c.columns[len(r.fields)].name)
	}
	for i, column := range c.columns {
		var f field
		if i < len(r.fields) {
			f = r.fields[i]
		}
		if err := c.appendField(column, f); err != nil {
			return fmt.Errorf("column %q: %w", column.name, describe(err))
		}
		c.buffer = append(c.buffer, '\t')
	}
	c.buffer[len(c.buffer)-1] = '\n'
	return nil
}
