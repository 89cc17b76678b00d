package table

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// Selection is a list of rows from some fragments. It lasts as long as the
// snapshot that they were found in. The zero Selection is empty.
type Selection struct{ runs []selectedRun }

// selectedRun is the rows from one fragment.
type selectedRun struct {
	reader    Reader
	positions []int32
}

// Tables yields, for each fragment, its table and the number of its rows that are selected.
func (s *Selection) Tables(yield func(*catalog.Table, int) bool) {
	for i := range s.runs {
		if !yield(s.runs[i].reader.Table, len(s.runs[i].positions)) {
			return
		}
	}
}

// Add appends some rows of a reader.
func (s *Selection) Add(r *Reader, positions []int32) {
	if len(positions) > 0 {
		s.runs = append(s.runs, selectedRun{reader: *r, positions: positions})
	}
}

// Each shows visit the given columns of the rows, in order, a batch at a time.
func (s *Selection) Each(columns []catalog.ColumnID, visit func(*vector.Batch) error) error {
	for i := range s.runs {
		run := &s.runs[i]
		if err := run.reader.Each(run.reader.Through.All(columns), run.positions, visit); err != nil {
			return err
		}
	}
	return nil
}

// Read returns a copy of the given columns of the rows.
func (s *Selection) Read(columns ...catalog.ColumnID) (*vector.Batch, error) {
	rows := vector.NewBatch(len(columns))
	err := s.Each(columns, func(b *vector.Batch) error {
		rows.Append(b, nil)
		return nil
	})
	return rows, err
}

// Cut takes up to n rows off the front, and returns them, or nil if none are left.
func (s *Selection) Cut(n int) *Selection {
	if len(s.runs) == 0 {
		return nil
	}
	first := &s.runs[0]
	n = min(n, len(first.positions))
	front := new(Selection)
	front.Add(&first.reader, first.positions[:n])
	first.positions = first.positions[n:]
	if len(first.positions) == 0 {
		s.runs = s.runs[1:]
	}
	return front
}

// TakeBatch takes the first rows off, and returns a copy of the given columns of them, or nil if none are left.
// It takes fewer than a batch of rows that are wide.
func (s *Selection) TakeBatch(columns []catalog.ColumnID) (*vector.Batch, error) {
	if len(s.runs) == 0 {
		return nil, nil
	}
	rows := vector.NewBatch(len(columns))
	add := func(b *vector.Batch) error {
		rows.Append(b, nil)
		return nil
	}
	for room := int64(vector.BatchBytes); len(s.runs) > 0 && rows.Rows < vector.BatchRows && room > 0; {
		first := &s.runs[0]
		own := first.reader.Through.All(columns)
		width := first.reader.rowBytes(own)
		n := min(len(first.positions), vector.BatchRows-rows.Rows, int(room/width)+1)
		if err := first.reader.Each(own, first.positions[:n], add); err != nil {
			return nil, err
		}
		room -= int64(n) * width
		first.positions = first.positions[n:]
		if len(first.positions) == 0 {
			s.runs = s.runs[1:]
		}
	}
	return rows, nil
}

// rowBytes returns about what some columns of a row take in memory.
func (r *Reader) rowBytes(columns []catalog.ColumnID) int64 {
	var bytes int64
	if r.mem != nil {
		bytes = r.mem.bytes.Load()
	}
	for i := 0; r.file != nil && i < len(columns); i++ {
		if chunk := r.file.Chunk(columns[i]); chunk != nil {
			bytes += chunk.Bytes
		}
	}
	return bytes/int64(r.Rows()) + 1
}
