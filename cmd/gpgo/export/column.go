package export

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// mapping is how a type is written.
type mapping struct {
	node  parquet.Node
	spark string
	value func(types.Value) parquet.Value
	// holds, if set, says whether Parquet's type has an equal of a value.
	holds func(types.Value) bool
}

func int32Value(v types.Value) parquet.Value { return parquet.Int32Value(int32(v.Word)) }
func int64Value(v types.Value) parquet.Value { return parquet.Int64Value(v.Word) }
func bytesValue(v types.Value) parquet.Value { return parquet.ByteArrayValue(v.Bytes) }
func fixedValue(v types.Value) parquet.Value { return parquet.FixedLenByteArrayValue(v.Bytes) }

const unixMicros = datetime.UnixEpoch * datetime.Second

func timestampMapping(adjusted bool, spark string) mapping {
	return mapping{
		parquet.TimestampAdjusted(parquet.Microsecond, adjusted), spark,
		func(v types.Value) parquet.Value { return parquet.Int64Value(v.Word + unixMicros) },
		func(v types.Value) bool { return v.Word != datetime.NegInf && v.Word < math.MaxInt64-unixMicros },
	}
}

var textMapping = mapping{node: parquet.String(), spark: "STRING", value: bytesValue}

// mappings has the types that are not written as text, but for numeric. Spark has
// no time, UUID or such interval, so it is given their stored form.
var mappings = map[types.OID]mapping{
	types.Bool.OID:        {node: parquet.Leaf(parquet.BooleanType), spark: "BOOLEAN", value: func(v types.Value) parquet.Value { return parquet.BooleanValue(v.IsTrue()) }},
	types.Int2.OID:        {node: parquet.Int(16), spark: "SMALLINT", value: int32Value},
	types.Int4.OID:        {node: parquet.Int(32), spark: "INT", value: int32Value},
	types.Int8.OID:        {node: parquet.Int(64), spark: "BIGINT", value: int64Value},
	types.Oid.OID:         {node: parquet.Int(64), spark: "BIGINT", value: int64Value},
	types.Float4.OID:      {node: parquet.Leaf(parquet.FloatType), spark: "FLOAT", value: func(v types.Value) parquet.Value { return parquet.FloatValue(float32(v.Float())) }},
	types.Float8.OID:      {node: parquet.Leaf(parquet.DoubleType), spark: "DOUBLE", value: func(v types.Value) parquet.Value { return parquet.DoubleValue(v.Float()) }},
	types.Text.OID:        textMapping,
	types.Varchar.OID:     textMapping,
	types.Bpchar.OID:      textMapping,
	types.Bytea.OID:       {node: parquet.Leaf(parquet.ByteArrayType), spark: "BINARY", value: bytesValue},
	types.JSON.OID:        {node: parquet.JSON(), spark: "STRING", value: bytesValue},
	types.JSONB.OID:       {node: parquet.JSON(), spark: "STRING", value: bytesValue},
	types.UUID.OID:        {node: parquet.UUID(), spark: "BINARY", value: fixedValue},
	types.Timestamp.OID:   timestampMapping(false, "TIMESTAMP_NTZ"),
	types.Timestamptz.OID: timestampMapping(true, "TIMESTAMP"),
	types.Date.OID: {
		parquet.Date(), "DATE",
		func(v types.Value) parquet.Value { return parquet.Int32Value(int32(v.Word + unixMicros/datetime.Day)) },
		func(v types.Value) bool { return !datetime.IsInfDate(v.Word) },
	},
	types.Time.OID: {parquet.TimeAdjusted(parquet.Microsecond, false), "BIGINT", int64Value, func(v types.Value) bool { return v.Word < datetime.Day }},
	types.Interval.OID: {
		parquet.IntervalNode(), "BINARY",
		func(v types.Value) parquet.Value {
			i, le := datetime.DecodeInterval(v.Bytes), binary.LittleEndian
			return parquet.FixedLenByteArrayValue(le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, uint32(i.Months)), uint32(i.Days)), uint32(i.Micros/1000)))
		},
		func(v types.Value) bool {
			i := datetime.DecodeInterval(v.Bytes)
			return i.Months >= 0 && i.Days >= 0 && int64(uint32(i.Micros/1000))*1000 == i.Micros
		},
	},
}

const maxDecimalDigits = 38

func decimalMapping(precision, scale int) mapping {
	m := mapping{spark: fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)}
	if precision <= decimal.MaxWordDigits {
		const maxInt32Digits = 9
		physical, word := parquet.Int64Type, int64Value
		if precision <= maxInt32Digits {
			physical, word = parquet.Int32Type, int32Value
		}
		m.node, m.value = parquet.Decimal(scale, precision, physical), func(v types.Value) parquet.Value {
			coef, _ := decimal.Decode(v.Bytes).Round(scale).Coefficient()
			return word(types.IntValue(coef))
		}
		return m
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), 128)
	m.node, m.value = parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(16)), func(v types.Value) parquet.Value {
		coef := decimal.Decode(v.Bytes).Big(scale)
		return parquet.FixedLenByteArrayValue(coef.Mod(coef, modulus).FillBytes(make([]byte, 16)))
	}
	return m
}

// column is a column of a table, or its elements if it is an array.
type column struct {
	name string
	// t is the type in which it is fetched, which is text for all that has no mapping.
	t types.T
	mapping
	// What the first pass has found.
	wholeDigits, scale int
	misfit             string
}

func newColumn(name string, oid types.OID, mod int32) *column {
	c := &column{name: name, t: types.Text, mapping: textMapping}
	if t, ok := types.ByOID(oid); ok {
		t.Mod = mod
		if m, ok := mappings[scalarOf(t).OID]; ok || scalarOf(t).Is(types.Numeric) {
			c.t, c.mapping = t, m
		}
	}
	if precision, scale, ok := scalarOf(c.t).Precision(); ok && max(precision, scale, precision-scale) <= maxDecimalDigits {
		c.wholeDigits, c.scale = max(precision-scale, 0), max(scale, 0)
	}
	return c
}

func scalarOf(t types.T) types.T {
	if t.IsArray() {
		return t.Element()
	}
	return t
}

func (c *column) isNumeric() bool { return scalarOf(c.t).Is(types.Numeric) }

// mayMisfit reports whether the first pass must look at the column.
func (c *column) mayMisfit() bool { return c.holds != nil || c.isNumeric() || c.t.IsArray() }

func (c *column) inspect(v types.Value) {
	fits, elements := true, []types.Value{v}
	if c.t.IsArray() {
		a := types.DecodeArray(v.Bytes, c.t.Elem)
		fits, elements = len(a.Dims) == 0 || len(a.Dims) == 1 && a.Dims[0].Lower == 1, a.Elems
	}
	for _, e := range elements {
		if !e.Null && c.isNumeric() {
			n := decimal.Decode(e.Bytes)
			c.wholeDigits, c.scale = max(c.wholeDigits, n.WholeDigits()), max(c.scale, n.Scale())
			fits = fits && n.IsFinite() && c.wholeDigits+c.scale <= maxDecimalDigits
		} else if !e.Null && c.holds != nil {
			fits = fits && c.holds(e)
		}
	}
	if !fits && c.misfit == "" {
		c.misfit = string(c.t.Print(nil, v, format))
	}
}

// settle fixes the mapping after the first pass.
func (c *column) settle() {
	if c.misfit != "" {
		c.t, c.mapping = types.Text, textMapping
	} else if c.isNumeric() {
		c.mapping = decimalMapping(max(c.wholeDigits+c.scale, 1), c.scale)
	}
}

func (c *column) sparkType() string {
	if c.t.IsArray() {
		return "ARRAY<" + c.spark + ">"
	}
	return c.spark
}

func (c *column) parquetNode() parquet.Node {
	if c.t.IsArray() {
		return parquet.Optional(parquet.List(parquet.Optional(c.node)))
	}
	return parquet.Optional(c.node)
}

// appendValue appends a value with its levels: those of a list count the list, its entry and the element.
func (c *column) appendValue(row parquet.Row, index int, v types.Value) parquet.Row {
	switch {
	case v.Null:
		return append(row, parquet.NullValue().Level(0, 0, index))
	case !c.t.IsArray():
		return append(row, c.value(v).Level(0, 1, index))
	}
	elements := types.DecodeArray(v.Bytes, c.t.Elem).Elems
	if len(elements) == 0 {
		return append(row, parquet.NullValue().Level(0, 1, index))
	}
	for i, e := range elements {
		if e.Null {
			row = append(row, parquet.NullValue().Level(min(i, 1), 2, index))
		} else {
			row = append(row, c.value(e).Level(min(i, 1), 3, index))
		}
	}
	return row
}
