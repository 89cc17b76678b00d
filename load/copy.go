package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// copier runs one COPY, to some columns of a table.
type copier struct {
	*loader
	table   *table
	columns []*column
	file    string

	out  *io.PipeWriter
	sent int64
	// jumps has each row that does not stand on the line after the one before.
	jumps []jump
}

type jump struct{ row, line int64 }

// maxJumps bounds the memory for finding a row's line.
const maxJumps = 1 << 20

// run copies the rows that produce sends.
func (c *copier) run(produce func() error) error {
	names := make([]string, len(c.columns))
	for i, column := range c.columns {
		names[i] = parse.Quote(column.name)
	}
	var in *io.PipeReader
	in, c.out = io.Pipe()
	produced := make(chan error, 1)
	go func() {
		err := produce()
		c.out.CloseWithError(err)
		produced <- err
	}()
	tag, err := c.conn.CopyFrom(c.ctx, in, fmt.Sprintf("COPY %s (%s) FROM STDIN", c.table.name, strings.Join(names, ", ")))
	_ = in.Close() // which cannot fail, and stops the producer
	produceErr := <-produced
	c.summary.Rows += tag.RowsAffected()
	serverErr, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case refused && serverErr.Code != string(pgerr.QueryCanceled):
		return c.locate(serverErr)
	case produceErr != nil && !errors.Is(produceErr, io.ErrClosedPipe):
		return produceErr
	}
	return err
}

// send takes what an encoder has made of the next rows.
func (c *copier) send(e *encoder) error {
	slices.SortStableFunc(e.bad, func(a, b badRow) int { return cmp.Compare(a.line, b.line) })
	for _, row := range e.bad {
		if errors.Is(row.reason, infer.ErrRevise) {
			return row.reason
		}
	}
	for _, row := range e.bad {
		if err := c.rejects.add(c.file, row); err != nil {
			return err
		}
	}
	for _, line := range e.lines {
		c.sent++
		c.noteLine(line)
	}
	if len(e.text) == 0 {
		return nil
	}
	_, err := c.out.Write(e.text)
	return err
}

// noteLine remembers the line of the row that was last sent, unless it follows from the row before.
func (c *copier) noteLine(line int64) {
	if n := len(c.jumps); n > 0 {
		last := c.jumps[n-1]
		if n == maxJumps || line-last.line == c.sent-last.row {
			return
		}
	}
	c.jumps = append(c.jumps, jump{c.sent, line})
}

var copyContext = regexp.MustCompile(`, line (\d+)(, column [^:]*)?`)

// locate words the server's refusal of a row with that row's line in the file.
func (c *copier) locate(e *pgconn.PgError) error {
	place := ""
	if m := copyContext.FindStringSubmatch(e.Where); m != nil {
		row, _ := strconv.ParseInt(m[1], 10, 64)
		place = fmt.Sprintf("row %d%s: ", row, m[2])
		i := sort.Search(len(c.jumps), func(i int) bool { return c.jumps[i].row > row }) - 1
		if i >= 0 && i < maxJumps-1 { // after the last that there was room for, lines are unknown
			place = fmt.Sprintf("line %d%s: ", c.jumps[i].line+row-c.jumps[i].row, m[2])
		}
	}
	return pgerr.New(pgerr.Code(e.Code), "%s%v", place, describe(e))
}
