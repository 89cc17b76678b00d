package storage

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/datafile"
)

// TableStats is what the planner knows of a table. It is an estimate.
type TableStats struct {
	Rows float64
	// Column returns a column's figures, merged from all files and the tail.
	Column func(catalog.ColumnID) ColumnStats
}

// ColumnStats is what the planner knows of a column.
type ColumnStats struct {
	Distinct     float64
	NullFraction float64
	Width        float64     // average bytes
	Min, Max     types.Value // NULL if unknown
}

// Stats estimates a table's contents without reading a file.
func (s *Snapshot) Stats(def *catalog.Table) TableStats {
	rows := 0
	for stored := range s.storedTables(def) {
		rows += s.liveRows(stored)
	}
	return TableStats{
		Rows:   float64(rows),
		Column: func(id catalog.ColumnID) ColumnStats { return s.columnStats(def, id, float64(rows)) },
	}
}

func (s *Snapshot) liveRows(def *catalog.Table) (rows int) {
	for f := range s.fragments(def) {
		rows += f.LiveRows()
	}
	if w := s.txn.writeSet(def.Storage); w != nil {
		rows = max(rows-w.deleted.count(), 0)
	}
	return rows
}

func (s *Snapshot) columnStats(def *catalog.Table, id catalog.ColumnID, rows float64) ColumnStats {
	column := def.Column(id)
	if column == nil {
		return ColumnStats{Distinct: rows, Width: 8, Min: types.Null, Max: types.Null}
	}
	var all datafile.Summary
	for stored, columns := range s.storedTables(def) {
		s.summarize(&all, stored, stored.Column(columns.Of(id)))
	}
	if all.Nulls == all.Rows {
		return ColumnStats{NullFraction: float64(min(all.Rows, 1)), Width: 8, Min: types.Null, Max: types.Null}
	}
	nullFraction := float64(all.Nulls) / float64(all.Rows)
	present := rows * (1 - nullFraction)

	distinct := all.Sketch.Distinct()
	// A count within the sketch's error of the row count most likely is a key's.
	if distinct > 0.93*present {
		distinct = present
	}
	if column.Type.Rep == types.RepInt {
		distinct = min(distinct, float64(all.Max.Word)-float64(all.Min.Word)+1)
	}
	return ColumnStats{
		Distinct:     max(distinct, 1),
		NullFraction: nullFraction,
		Width:        float64(all.Bytes) / float64(all.Rows-all.Nulls),
		Min:          all.Min,
		Max:          all.Max,
	}
}

// summarize merges a column's summaries. The manifest keeps that of all its files.
func (s *Snapshot) summarize(all *datafile.Summary, def *catalog.Table, column *catalog.Column) {
	manifest := s.manifests.of(def.Storage)
	if len(manifest.Files) > 0 {
		all.Merge(column.Type, manifest.FilesSummary(column))
	}
	for f := range s.fragments(def) {
		isMerged := f.File() != nil && !f.Uncommitted()
		if !isMerged && f.LiveRows() > 0 {
			all.Merge(column.Type, f.Summary(column))
		}
	}
}

// Size returns the bytes that a table's files and tail take.
func (s *Snapshot) Size(def *catalog.Table) (bytes int64) {
	for f := range s.fragments(def) {
		bytes += f.Bytes()
	}
	for _, f := range s.manifests.of(def.Storage).History {
		bytes += f.Bytes()
	}
	return bytes
}

// FileInfo describes a file of a table, or a memtable of its tail.
type FileInfo struct {
	Name string
	// Partition is meaningful if InFile is set; the tail mixes them.
	Partition             string
	InFile                bool
	Bytes, Rows, LiveRows int64
}

// Files describes the committed fragments that hold a table's rows, without reading them.
func (s *Snapshot) Files(def *catalog.Table) (files []FileInfo) {
	for f, seq := range s.fragments(def) {
		rows := f.InsertedBy(seq)
		if f.Uncommitted() || rows == 0 {
			continue
		}
		files = append(files, FileInfo{
			Name:      f.Name(def),
			Partition: f.Partition,
			InFile:    f.File() != nil,
			Bytes:     f.Bytes(),
			Rows:      int64(rows),
			LiveRows:  int64(rows - f.DeletedBy(seq, rows).Count()),
		})
	}
	return files
}
