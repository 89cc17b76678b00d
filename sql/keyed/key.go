// Package keyed has what keyed tables add to SQL: their options, and the text of
// record keys, partition paths and instants. That text is for display; a row's
// identity is its typed columns.
//
// This package is part of the engine's inside and has no stable API.
package keyed

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// How Hudi prints the values that have no text.
const (
	nullKey          = "__null__"
	emptyKey         = "__empty__"
	defaultPartition = "__HIVE_DEFAULT_PARTITION__"
)

// storedFormat prints alike in every session, since keys are stored.
var storedFormat = types.DefaultFormat()

// RecordKeys prints each row's key, given the key's columns. It is NULL if they all are.
func RecordKeys(table *catalog.Table, columns []*vector.Vector) *vector.Vector {
	out := new(vector.Vector)
	buf := make([]byte, 0, 16)
	out.Reset(vector.Bytes, columns[0].Len())
	defined := make([]*catalog.Column, len(columns))
	for i, id := range table.Keyed.RecordKey {
		defined[i] = table.Column(id)
	}
	for row := range out.Words {
		text, nulls := out.Heap(), 0
		for i, c := range defined {
			if i > 0 {
				text = append(text, ',')
			}
			if len(defined) > 1 {
				text = append(append(text, c.Name...), ':')
			}
			value := columns[i].Value(row, buf)
			if value.Null {
				text = append(text, nullKey...)
				nulls++
				continue
			}
			start := len(text)
			text = c.Type.Print(text, value, storedFormat)
			if len(text) == start && len(defined) > 1 {
				text = append(text, emptyKey...)
			}
		}
		out.SetAppended(row, text)
		if nulls == len(defined) {
			out.SetNull(row)
		}
	}
	return out
}

// PartitionPaths prints each row's partition, given the columns of its fields.
func PartitionPaths(table *catalog.Table, columns []*vector.Vector, rows int) *vector.Vector {
	k := table.Keyed
	out := new(vector.Vector)
	buf := make([]byte, 0, 16)
	out.Reset(vector.Bytes, rows)
	ts := make([]types.T, len(columns))
	for i, field := range k.Partition {
		ts[i] = table.Column(field.Column).Type
	}
	pattern, _ := parsePattern(k.PartitionFormat) // DDL has checked it
	for row := range rows {
		text := out.Heap()
		for i, t := range ts {
			if i > 0 {
				text = append(text, '/')
			}
			switch value := columns[i].Value(row, buf); {
			case value.Null:
				text = append(text, defaultPartition...)
			case k.Partition[i].Timestamp:
				text = pattern.append(text, t, value)
			default:
				text = t.Print(text, value, storedFormat)
			}
		}
		out.SetAppended(row, text)
	}
	return out
}

// TimeFields makes out the text of a partition field that is a time, or NULL.
func TimeFields(out *vector.Vector, k *catalog.Keyed, t types.T, times *vector.Vector) {
	pattern, _ := parsePattern(k.PartitionFormat)
	out.Reset(vector.Bytes, times.Len())
	for row := range times.Words {
		if value := times.Value(row, nil); value.Null {
			out.SetNull(row)
		} else {
			out.SetAppended(row, pattern.append(out.Heap(), t, value))
		}
	}
}
