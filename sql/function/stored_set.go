package function

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// SetRunner gives yield each row of a set-returning function.
type SetRunner func(c *Call, args []types.Value, yield func(types.Value) error) error

// StoredSet returns Overload.Rows for the named function, which cannot pause between its rows.
func StoredSet(name string, run SetRunner) func(*Call) RowGenerator {
	return func(c *Call) RowGenerator { return &storedSet{call: c, name: name, run: run} }
}

// storedSet runs a set-returning function to its end, and then hands out the rows that it has kept.
type storedSet struct {
	call *Call
	name string
	run  SetRunner

	kept RowStore
	// batch is the one being filled and then the one being read, of which next is the first unread row.
	batch *vector.Batch
	next  int
}

func (s *storedSet) Start(args []*vector.Vector, row int) error {
	if s.call.NewStore == nil {
		return pgerr.Unsupported("set-returning function %s in this place", s.name)
	}
	values := make([]types.Value, len(args))
	for i, arg := range args {
		values[i] = arg.Value(row, nil)
	}
	s.kept = s.call.NewStore()
	s.batch = &vector.Batch{}
	for _, column := range setColumns(s.call.Result) {
		s.batch.Columns = append(s.batch.Columns, vector.New(column.Type))
	}
	if err := s.run(s.call, values, s.add); err != nil {
		return err
	}
	s.next = 0
	return s.flush()
}

// setColumns returns the columns in which a RowGenerator gives values of a type.
func setColumns(t types.T) []types.Field {
	if t.Fields != nil {
		return t.Fields
	}
	return []types.Field{{Type: t}}
}

func (s *storedSet) add(value types.Value) error {
	if t := s.call.Result; t.Fields != nil {
		members := value.Bytes
		for i, field := range t.Fields {
			value, members = types.NextMember(members, field.Type.Def)
			s.batch.Columns[i].AppendValue(value)
		}
	} else {
		s.batch.Columns[0].AppendValue(value)
	}
	s.batch.Rows++
	if s.batch.Rows < vector.BatchRows && s.batch.StringBytes() < vector.BatchBytes {
		return nil
	}
	return s.flush()
}

func (s *storedSet) flush() error {
	defer s.batch.Clear()
	if s.batch.Rows == 0 {
		return nil
	}
	return s.kept.Add(s.batch)
}

func (s *storedSet) Next(out []*vector.Vector, limit int) (rows int, err error) {
	var part vector.Vector
	for rows < limit {
		if s.next == s.batch.Rows {
			if s.batch, err = s.kept.Next(); s.batch == nil {
				return rows, err
			}
			s.next = 0
		}
		end := min(s.next+limit-rows, s.batch.Rows)
		for i, column := range s.batch.Columns {
			part.Slice(column, s.next, end)
			out[i].Append(&part, nil)
		}
		rows += end - s.next
		s.next = end
	}
	return rows, nil
}
