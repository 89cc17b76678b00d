package system

import (
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// The sizes of PostgreSQL's headers, in bytes.
const (
	longHeader  = 4 // of a value whose length varies
	shortHeader = 1 // of the same in a table, if it then has at most maxShort bytes
	maxShort    = 127
	arrayHeader = 16 // before two numbers for each dimension
	rowHeader   = 23
	widestAlign = 8
)

// gpgo compresses whole columns, so a value has no size of its own there. These tell its size in PostgreSQL, uncompressed.
func init() {
	define("pg_column_size", "The bytes that a value takes in PostgreSQL, uncompressed.",
		kernel.F2("any -> int4", func(r *kernel.Row, v types.Value) int { return valueSize(r.Args[0], v) }, kernel.Stable))
	define(function.StoredSize, "",
		kernel.F2("any -> int4", func(r *kernel.Row, v types.Value) int { return storedSize(r.Args[0], v) }, kernel.Stable))
	define("pg_column_compression", "NULL, as no value is compressed by itself.",
		kernel.F2("any -> text", func(*kernel.Row, types.Value) maybeText { return maybeText{} }, kernel.Stable))
}

func valueSize(t types.T, v types.Value) int {
	t = t.Underlying()
	switch length := int(lengthOf(t)); {
	case length > 0:
		return length
	case length == -2: // it ends in a NUL
		return len(v.Bytes) + 1
	case t.IsArray():
		return arraySize(t.Element(), types.DecodeArray(v.Bytes, t.Elem))
	case t.Fields != nil:
		return rowSize(t.Fields, types.DecodeRow(v.Bytes, t.Fields))
	case t.Is(types.Numeric):
		const wireHeader, numberHeader = 8, 2
		return longHeader + numberHeader + len(decimal.Decode(v.Bytes).AppendWire(nil)) - wireHeader
	case t.Category == types.CategoryString:
		return longHeader + len(v.Bytes)
	}
	return longHeader + len(t.Encode(nil, v, types.DefaultFormat()))
}

// storedSize is valueSize within a row.
func storedSize(t types.T, v types.Value) int {
	size := valueSize(t, v)
	if short := size - longHeader + shortHeader; storageOf(t) != 'p' && short <= maxShort {
		return short
	}
	return size
}

func roundUp(size, multiple int) int { return (size + multiple - 1) / multiple * multiple }

// alignmentBytes gives the meaning of pg_type.typalign.
var alignmentBytes = map[rune]int{'c': 1, 's': 2, 'i': 4, 'd': widestAlign}

func aligned(size int, t types.T) int { return roundUp(size, alignmentBytes[alignmentOf(t)]) }

// nullBitmapSize is zero if none of the values is NULL.
func nullBitmapSize(values []types.Value) int {
	for _, v := range values {
		if v.Null {
			return roundUp(len(values), 8) / 8
		}
	}
	return 0
}

func arraySize(element types.T, a types.Array) int {
	size := roundUp(arrayHeader+8*len(a.Dims)+nullBitmapSize(a.Elems), widestAlign)
	for _, v := range a.Elems {
		if !v.Null {
			size = aligned(size+valueSize(element, v), element)
		}
	}
	return size
}

func rowSize(fields []types.Field, values []types.Value) int {
	size := roundUp(rowHeader+nullBitmapSize(values), widestAlign)
	for i, v := range values {
		if v.Null {
			continue
		}
		t := fields[i].Type
		stored := storedSize(t, v)
		if isShort := storageOf(t) != 'p' && stored <= maxShort; !isShort {
			size = aligned(size, t)
		}
		size += stored
	}
	return size
}
