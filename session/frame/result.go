package frame

import (
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Stream is the rows of a statement.
type Stream interface {
	// Next returns a batch, which is valid until the next call, and nil after the last.
	Next() (*vector.Batch, error)
	Close()
}

// Result is what a statement that has started still has to give.
type Result struct {
	Fields []bind.Field
	// ReturnsRows is false for an INSERT without RETURNING, whose Rows must be read all the same.
	ReturnsRows bool
	// Rows is nil if the statement has finished.
	Rows Stream
	// RunsToEnd is set if it must run to its end however few rows are fetched.
	RunsToEnd bool
	// Cursor tells of the columns that a cursor's batches have after its Fields.
	Cursor bind.CursorRows
	// Binary asks for the binary format where the protocol leaves it open.
	Binary bool

	// Tag names the statement. With CountsRows, the number of rows sent follows it.
	Tag        string
	CountsRows bool
	// modification is set if the number of rows changed follows it.
	modification *Execution
}

// CommandTag returns what the client is told once it has been sent the given number of rows.
func (r *Result) CommandTag(sent int64) string {
	switch {
	case r.CountsRows:
		return r.Tag + " " + strconv.FormatInt(sent, 10)
	case r.modification == nil:
		return r.Tag
	}
	changed := r.modification.run.Affected()
	if r.Tag == "INSERT" {
		return "INSERT 0 " + strconv.FormatInt(changed, 10) // 0 was once the new row's OID
	}
	return r.Tag + " " + strconv.FormatInt(changed, 10)
}

// RowCount returns the number in the command's tag, or zero if that has none.
func (r *Result) RowCount(sent int64) int64 {
	switch {
	case r.modification != nil:
		return r.modification.run.Affected()
	case r.ReturnsRows:
		return sent
	}
	count, _ := strconv.ParseInt(r.Tag[strings.LastIndexByte(r.Tag, ' ')+1:], 10, 64)
	return count
}

// Drain runs the statement to its end. It shows each batch to consume, if that is not nil.
func (r *Result) Drain(consume func(*vector.Batch) error) error {
	if r.Rows == nil {
		return nil
	}
	return drain(r.Rows, consume)
}

func drain(rows Stream, consume func(*vector.Batch) error) error {
	defer rows.Close()
	for {
		batch, err := rows.Next()
		if batch == nil || err != nil {
			return err
		}
		if consume == nil {
			continue
		}
		if err := consume(batch); err != nil {
			return err
		}
	}
}

// Done returns the result of a statement that has finished, or its error.
func Done(tag string, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	return &Result{Tag: tag}, nil
}

// TextFields returns columns of type text with the given names.
func TextFields(names ...string) []bind.Field {
	fields := make([]bind.Field, len(names))
	for i, name := range names {
		fields[i] = bind.Field{Name: name, Type: types.Text}
	}
	return fields
}

// TextResult returns a result that has the given cells, row by row.
func TextResult(tag string, fields []bind.Field, cells []string) *Result {
	batch := &vector.Batch{Rows: len(cells) / len(fields)}
	for range fields {
		batch.Columns = append(batch.Columns, vector.New(types.Text))
	}
	for i, cell := range cells {
		batch.Columns[i%len(fields)].AppendValue(types.TextValue(cell))
	}
	return &Result{Fields: fields, ReturnsRows: true, Rows: &oneBatch{batch}, Tag: tag}
}

type oneBatch struct{ unread *vector.Batch }

func (b *oneBatch) Next() (*vector.Batch, error) {
	batch := b.unread
	b.unread = nil
	return batch, nil
}

func (b *oneBatch) Close() { b.unread = nil }
