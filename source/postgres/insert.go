package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The most that one remote INSERT takes.
const (
	maxParameters  = 65535
	maxInsertBytes = 4 << 20
)

// Open implements logical.RowSink. The rows go in by INSERT, which unlike COPY respects the remote views, rules and policies.
func (t *Table) Open(ctx context.Context) (logical.RowWriter, error) {
	remote, err := t.remote()
	if err != nil {
		return nil, err
	}
	w := &writer{ctx: ctx, table: t, remote: remote, batchRows: maxParameters / max(len(t.def.Columns), 1)}
	if size, err := strconv.Atoi(t.def.Foreign.Options.Get("batch_size")); err == nil {
		w.batchRows = min(w.batchRows, size)
	}
	if len(t.def.Columns) == 0 {
		w.batchRows = 1
	}
	return w, remote.use(ctx, w.findGenerated)
}

// writer sends rows as it gets them. They are part of the remote transaction, and a local rollback takes them back.
type writer struct {
	ctx       context.Context
	table     *Table
	remote    *Remote
	batchRows int
	// generated marks the columns that only the remote server may fill.
	generated []bool
}

func (w *writer) findGenerated(c *connection) error {
	// Older releases lack these columns of the catalog.
	const sql = `SELECT attname FROM pg_attribute a WHERE attrelid = $1::regclass
		AND (to_jsonb(a) ->> 'attgenerated' <> '' OR to_jsonb(a) ->> 'attidentity' = 'a')`
	return c.step(w.ctx, func() error {
		found, err := c.query(w.ctx, sql, []byte(w.table.remoteName()))
		for i := 0; err == nil && i < len(w.table.def.Columns); i++ {
			isNamed := func(row [][]byte) bool { return string(row[0]) == w.table.remoteColumn(i) }
			w.generated = append(w.generated, slices.ContainsFunc(found.Rows, isNamed))
		}
		return err
	})
}

func (w *writer) Write(b *vector.Batch) error {
	for from := 0; from < b.Rows; {
		sql, params, rows := w.statement(b, from)
		err := w.remote.use(w.ctx, func(c *connection) error {
			if err := c.syncSavepoints(w.ctx, int(w.remote.Session.savepoints.Load())); err != nil {
				return err
			}
			c.hasWritten = true
			w.remote.Session.writes.Add(1)
			return c.step(w.ctx, func() error {
				_, err := c.query(w.ctx, sql, params...)
				return err
			})
		})
		if err != nil {
			return err
		}
		from += rows
	}
	return nil
}

// statement returns the INSERT of as many rows as fit, from one on.
func (w *writer) statement(b *vector.Batch, from int) (sql string, params [][]byte, rows int) {
	columns := w.table.def.Columns
	if len(columns) == 0 {
		return "INSERT INTO " + w.table.remoteName() + " DEFAULT VALUES", nil, 1
	}
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = parse.QuoteAlways(w.table.remoteColumn(i))
	}
	format, size := types.DefaultFormat(), 0
	var tuples []string
	for row := from; row < b.Rows && len(tuples) < w.batchRows && size < maxInsertBytes; row++ {
		items := make([]string, len(columns))
		for i, v := range b.Columns {
			var text []byte
			if !v.IsNull(row) {
				text = columns[i].Type.Print([]byte{}, v.Value(row, nil), format)
			} else if w.generated[i] {
				items[i] = "DEFAULT"
				continue
			}
			size += len(text)
			params = append(params, text)
			items[i] = "$" + strconv.Itoa(len(params))
		}
		tuples = append(tuples, "("+strings.Join(items, ", ")+")")
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", w.table.remoteName(), strings.Join(names, ", "), strings.Join(tuples, ", ")), params, len(tuples)
}

func (*writer) Commit() error { return nil }

func (*writer) Close() {}
