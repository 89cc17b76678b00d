package storage

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

type summaryKey struct {
	column catalog.ColumnID
	typ    types.OID
}

// Stats estimates a table's contents without reading a file.
func (s *Snapshot) Stats(table *catalog.Table) TableStats {
	rows := 0
	for p := range s.parts(table) {
		rows += p.live()
	}
	if w := s.txn.writeSet(table.Storage); w != nil {
		rows = max(rows-w.deletedCount(), 0)
	}
	return TableStats{
		Rows:   float64(rows),
		Column: func(id catalog.ColumnID) ColumnStats { return s.columnStats(table, id, float64(rows)) },
	}
}

// Size returns the bytes that a table's files and tail take.
func (s *Snapshot) Size(table *catalog.Table) (bytes int64) {
	for p := range s.parts(table) {
		bytes += p.bytes()
	}
	for _, p := range s.history(table) {
		bytes += p.bytes()
	}
	return bytes
}

func (p *part) bytes() int64 {
	if mem := p.mem.Load(); mem != nil {
		return mem.bytes.Load()
	}
	return p.file.Load().Size()
}

func (s *Snapshot) columnStats(table *catalog.Table, id catalog.ColumnID, rows float64) ColumnStats {
	column := table.Column(id)
	if column == nil {
		return ColumnStats{Distinct: rows, Width: 8, Min: types.Null, Max: types.Null}
	}
	var all datafile.Summary
	if l := s.layouts[table.Storage]; l != nil && len(l.files) > 0 {
		all.Merge(column.Type, l.summary(column))
	}
	for p := range s.parts(table) {
		if (!p.committed || p.mem.Load() != nil) && p.live() > 0 {
			all.Merge(column.Type, p.summary(column))
		}
	}
	if all.Nulls == all.Rows {
		return ColumnStats{NullFraction: float64(min(all.Rows, 1)), Width: 8, Min: types.Null, Max: types.Null}
	}
	stats := ColumnStats{
		NullFraction: float64(all.Nulls) / float64(all.Rows),
		Width:        float64(all.Bytes) / float64(all.Rows-all.Nulls),
		Min:          all.Min, Max: all.Max,
	}
	present := rows * (1 - stats.NullFraction)
	// A count within the sketch's error of the row count most likely is a key's.
	if stats.Distinct = all.Sketch.Distinct(); stats.Distinct > 0.93*present {
		stats.Distinct = present
	}
	if column.Type.Rep == types.RepInt {
		stats.Distinct = min(stats.Distinct, float64(all.Max.Word)-float64(all.Min.Word)+1)
	}
	stats.Distinct = max(stats.Distinct, 1)
	return stats
}

// summary describes a column of all the layout's files.
func (l *layout) summary(column *catalog.Column) *datafile.Summary {
	key := summaryKey{column.ID, column.Type.OID}
	if known, ok := l.summaries.Load(key); ok && column.Missing == nil {
		return known.(*datafile.Summary)
	}
	all := new(datafile.Summary)
	for _, p := range l.files {
		all.Merge(column.Type, p.summary(column))
	}
	l.summaries.Store(key, all)
	return all
}

func (p *part) summary(column *catalog.Column) *datafile.Summary {
	if mem := p.mem.Load(); mem != nil {
		if mem.vector(column.ID) != nil {
			return mem.summary(column.ID, column.Type)
		}
	} else if chunk := p.file.Load().Chunk(column.ID); chunk != nil {
		return &chunk.Summary
	}
	var one vector.Vector
	one.Fill(column.Type, missingValue(column), 1)
	s, rows := datafile.Summarize(column.Type, &one), p.size()
	s.Rows, s.Nulls, s.Bytes = rows, s.Nulls*rows, s.Bytes*int64(rows)
	return &s
}

// FileInfo describes a file of a table, or a piece of its tail.
type FileInfo struct {
	Name string
	// Partition is meaningful if InFile is set; the tail mixes them.
	Partition             string
	InFile                bool
	Bytes, Rows, LiveRows int64
}

// Files describes the committed parts that hold a table's rows, without reading them.
func (s *Snapshot) Files(table *catalog.Table) (files []FileInfo) {
	for p := range s.parts(table) {
		if rows := p.bornBy(p.stamp); p.committed && rows > 0 {
			files = append(files, FileInfo{
				p.name(table), p.Partition, p.file.Load() != nil, p.bytes(), int64(rows), int64(rows - countBits(p.deadBy(p.stamp, rows))),
			})
		}
	}
	return files
}
