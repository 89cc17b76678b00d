package parquet

import (
	"bytes"
	"encoding/base64"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// Parquet has no type for a duration. Arrow's writers, such as pandas and Polars, store plain
// integers, and give their unit in a note under this key: a message of Arrow's with its own schema.
const arrowSchemaKey = "ARROW:schema"

// The places of fields in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader = 2
	schemaFields  = 1
	fieldName     = 0
	fieldTypeKind = 2
	fieldType     = 3
	fieldChildren = 5
	durationUnit  = 0
)

// The values that those files give to the type Duration, and to its units.
const (
	durationKind = 18

	arrowSeconds = 0
	arrowMillis  = 1
	arrowMicros  = 2
	arrowNanos   = 3
)

// arrowTable is a table of that message.
type arrowTable struct{ flatbuffers.Table }

func slot(place int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*place) }

// offset returns where a field lies from the table's start, or 0 if it is absent.
func (t arrowTable) offset(place int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(place)))
}

func (t arrowTable) tableAt(reference flatbuffers.UOffsetT) arrowTable {
	return arrowTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(reference)}}
}

func (t arrowTable) table(place int) arrowTable { return t.tableAt(t.Pos + t.offset(place)) }

// tables returns a list of tables if it has as many as expected, and otherwise none.
func (t arrowTable) tables(place, expected int) (list []arrowTable) {
	offset := t.offset(place)
	if offset == 0 || t.VectorLen(offset) != expected {
		return nil
	}
	for i := range flatbuffers.UOffsetT(expected) {
		list = append(list, t.tableAt(t.Vector(offset)+i*flatbuffers.SizeUOffsetT))
	}
	return list
}

func (t arrowTable) isNamed(name string) bool {
	offset := t.offset(fieldName)
	return offset != 0 && t.String(t.Pos+offset) == name
}

// markDurations has the integers that a note calls durations read as intervals.
func markDurations(columns []*field, note string) {
	const lengthSize = 4
	framed, err := base64.StdEncoding.DecodeString(note)
	message, isFramed := bytes.CutPrefix(framed, []byte{0xff, 0xff, 0xff, 0xff})
	if err != nil || !isFramed { // the releases of Arrow that framed it otherwise wrote no durations
		return
	}
	root := arrowTable{flatbuffers.Table{Bytes: message[lengthSize:]}}.tableAt(0)
	markNamedDurations(columns, root.table(messageHeader).tables(schemaFields, len(columns)))
}

// markNamedDurations goes by names as well as places, since a tool that changes a file's columns may keep its notes.
func markNamedDurations(fields []*field, described []arrowTable) {
	for i, d := range described {
		if d.isNamed(fields[i].name) {
			markDurationsIn(fields[i], d)
		}
	}
}

func markDurationsIn(f *field, described arrowTable) {
	switch f.shape {
	case ScalarShape:
		if f.leaf.t.Is(types.Int8) && described.GetUint8Slot(slot(fieldTypeKind), 0) == durationKind {
			duration := described.table(fieldType)
			f.leaf.scalar = durationScalar(duration.GetInt16Slot(slot(durationUnit), arrowMillis))
		}
	case StructShape:
		markNamedDurations(f.children, described.tables(fieldChildren, len(f.children)))
	case ListShape:
		for _, element := range described.tables(fieldChildren, 1) {
			markDurationsIn(f.children[0], element)
		}
	case MapShape:
		for _, entry := range described.tables(fieldChildren, 1) {
			for i, part := range entry.tables(fieldChildren, len(f.children)) {
				markDurationsIn(f.children[i], part)
			}
		}
	case VariantShape:
	}
}

var arrowUnits = map[int16]pf.TimeUnit{arrowMillis: millis, arrowMicros: micros, arrowNanos: {Value: &pf.NanoSeconds{}}}

func durationScalar(arrowUnit int16) scalar {
	factor := int64(1)
	if arrowUnit == arrowSeconds { // which Parquet's units lack
		factor = 1000
		arrowUnit = arrowMillis
	}
	unit, known := arrowUnits[arrowUnit]
	if !known {
		malformed("a duration has no valid unit")
	}
	convert := func(buf []byte, v types.Value) (types.Value, error) {
		length, ok := toMicros(unit, factor*v.Word)
		if !ok || v.Word > math.MaxInt64/factor || v.Word < math.MinInt64/factor {
			return v, datetime.OutOfRange("interval")
		}
		return types.Value{Bytes: datetime.Interval{Micros: length}.Append(buf)}, nil
	}
	return scalar{t: types.Interval, convert: convert}
}
