package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// converter reads a scalar that is not NULL. It panics on one of the wrong length.
type converter func(pq.Value) types.Value

// logicalType takes a leaf's schema too, since the library's types leave out half floats.
func logicalType(t pq.Type, schema pf.SchemaElement) any {
	if t.LogicalType() != nil {
		return t.LogicalType().Value
	}
	return schema.LogicalType.Value
}

// readType maps a leaf's type.
func readType(t pq.Type, schema pf.SchemaElement) (types.T, converter) {
	switch l := logicalType(t, schema).(type) {
	case *pf.Float16Type:
		return types.Float4, readHalfFloat
	case *pf.StringType, *pf.EnumType, *pf.NullType:
		return types.Text, readBytes
	case *pf.JsonType:
		return types.JSON, readBytes
	case *pf.UUIDType:
		return types.UUID, readUUID
	case *pf.DateType:
		return types.Date, readDate
	case *pf.TimeType:
		return types.Time, func(v pq.Value) types.Value { return types.IntValue(micros(l.Unit, v)) }
	case *pf.TimestampType:
		return timestampType(l)
	case *pf.DecimalType:
		return numericType(l.Precision, l.Scale), func(v pq.Value) types.Value { return readDecimal(v, int(l.Scale)) }
	case *pf.IntType:
		return integerType(l)
	}
	if schema.ConvertedType.V == deprecated.Interval {
		return types.Interval, readInterval
	}
	return physicalType(t.Kind())
}

// physicalType maps a leaf that says no more of itself than how it is stored.
func physicalType(kind pq.Kind) (types.T, converter) {
	switch kind {
	case pq.Boolean:
		return types.Bool, func(v pq.Value) types.Value { return types.BoolValue(v.Boolean()) }
	case pq.Int32:
		return types.Int4, readInteger
	case pq.Int64:
		return types.Int8, readInteger
	case pq.Int96:
		return types.Timestamp, readInt96
	case pq.Float:
		return types.Float4, func(v pq.Value) types.Value { return types.FloatValue(float64(v.Float())) }
	case pq.Double:
		return types.Float8, func(v pq.Value) types.Value { return types.FloatValue(v.Double()) }
	}
	return types.Bytea, readBytes
}

// integerType widens the unsigned ones.
func integerType(l *pf.IntType) (types.T, converter) {
	switch {
	case l.BitWidth == 8 || l.BitWidth == 16 && l.IsSigned:
		return types.Int2, readInteger
	case l.BitWidth == 16 || l.BitWidth == 32 && l.IsSigned:
		return types.Int4, readInteger
	case l.IsSigned:
		return types.Int8, readInteger
	case l.BitWidth == 32:
		return types.Int8, func(v pq.Value) types.Value { return types.IntValue(int64(v.Uint32())) }
	}
	const uint64Digits = 20
	return numericType(uint64Digits, 0), func(v pq.Value) types.Value {
		return types.NumericValue(decimal.FromInt128(0, v.Uint64(), 0))
	}
}

func numericType(precision, scale int32) types.T {
	mod, _ := types.Numeric.Modifier.Parse([]int32{precision, scale})
	return types.T{Def: types.Numeric.Def, Mod: mod}
}

func timestampType(l *pf.TimestampType) (types.T, converter) {
	t := types.Timestamp
	if l.IsAdjustedToUTC {
		t = types.Timestamptz
	}
	return t, func(v pq.Value) types.Value {
		return types.IntValue(fromUnix(micros(l.Unit, v), unixEpochMicros, datetime.Inf))
	}
}

func isInteger(kind pq.Kind) bool { return kind == pq.Int32 || kind == pq.Int64 }

func integer(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func readInteger(v pq.Value) types.Value { return types.IntValue(integer(v)) }

func readBytes(v pq.Value) types.Value { return types.Value{Bytes: v.ByteArray()} }

func readUUID(v pq.Value) types.Value {
	uuid := (*[16]byte)(v.ByteArray())
	return types.Value{Bytes: uuid[:]}
}

func readDate(v pq.Value) types.Value {
	return types.IntValue(fromUnix(integer(v), unixEpochDays, datetime.DateInf))
}

// micros rounds a count of some unit to microseconds.
func micros(unit pf.TimeUnit, v pq.Value) int64 {
	count := integer(v)
	switch unit.Value.(type) {
	case *pf.MilliSeconds:
		return count * 1000
	case *pf.NanoSeconds:
		return datetime.FloorDiv(count+500, 1000)
	}
	return count
}

// fromUnix moves a count to gpgo's epoch. DuckDB writes the infinities as the greatest count and its negation.
func fromUnix(count, epoch, infinity int64) int64 {
	switch {
	case count == infinity:
		return infinity
	case count <= -infinity:
		return ^infinity
	}
	return count - epoch
}

// readInt96 reads the timestamp of Impala and older Spark: nanoseconds of a Julian day.
func readInt96(v pq.Value) types.Value {
	words := v.Int96()
	nanos := int64(words[1])<<32 | int64(words[0])
	days := int64(words[2]) - datetime.JulianEpoch
	return types.IntValue(datetime.Join(days, (nanos+500)/1000))
}

// readInterval reads months, days and milliseconds, each unsigned and of four bytes.
func readInterval(v pq.Value) types.Value {
	b := v.ByteArray()
	interval := datetime.Interval{
		Months: int32(binary.LittleEndian.Uint32(b)),
		Days:   int32(binary.LittleEndian.Uint32(b[4:])),
		Micros: 1000 * int64(binary.LittleEndian.Uint32(b[8:])),
	}
	return types.Value{Bytes: interval.Append(nil)}
}

// readDecimal reads a coefficient: an integer, or big-endian bytes in two's complement.
func readDecimal(v pq.Value, scale int) types.Value {
	if isInteger(v.Kind()) {
		return types.NumericValue(decimal.New(integer(v), scale))
	}
	b := v.ByteArray()
	coefficient := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*len(b)))
		coefficient.Sub(coefficient, modulus)
	}
	return types.NumericValue(decimal.FromBig(coefficient, scale))
}

func readHalfFloat(v pq.Value) types.Value {
	half := binary.LittleEndian.Uint16(v.ByteArray())
	// In a float32's places the bits are right, but for the exponent's bias, unless it is all ones.
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return types.FloatValue(float64(math.Float32frombits(bits | 0x7f800000)))
	}
	return types.FloatValue(math.Ldexp(float64(math.Float32frombits(bits)), 127-15))
}
