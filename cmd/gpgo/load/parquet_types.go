package load

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func word(v parquet.Value) types.Value {
	if v.Kind() == parquet.Int32 {
		return types.IntValue(int64(v.Int32()))
	}
	return types.IntValue(v.Int64())
}

func byteString(v parquet.Value) types.Value { return types.Value{Bytes: v.ByteArray()} }

const unixMicros = datetime.UnixEpoch * datetime.Second

func toMicros(unit pf.TimeUnit, v parquet.Value) int64 {
	switch n := word(v).Word; unit.Value.(type) {
	case *pf.MilliSeconds:
		return n * 1000
	case *pf.NanoSeconds:
		return datetime.FloorDiv(n+500, 1000)
	default:
		return n
	}
}

// parquetType takes a leaf's schema too, since the library's types leave out intervals and half floats.
func parquetType(t parquet.Type, schema pf.SchemaElement) (types.T, func(parquet.Value) types.Value) {
	logical := schema.LogicalType.Value
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch l := logical.(type) {
	case *pf.Float16Type:
		return types.Float4, halfFloat
	case *pf.StringType, *pf.EnumType, *pf.NullType:
		return types.Text, byteString
	case *pf.JsonType:
		return types.JSON, byteString
	case *pf.UUIDType:
		return types.UUID, byteString
	case *pf.DateType:
		return types.Date, func(v parquet.Value) types.Value {
			return types.IntValue(sinceUnix(word(v).Word, unixMicros/datetime.Day, datetime.DateInf))
		}
	case *pf.TimeType:
		return types.Time, func(v parquet.Value) types.Value { return types.IntValue(toMicros(l.Unit, v)) }
	case *pf.TimestampType:
		return map[bool]types.T{false: types.Timestamp, true: types.Timestamptz}[l.IsAdjustedToUTC], func(v parquet.Value) types.Value {
			return types.IntValue(sinceUnix(toMicros(l.Unit, v), unixMicros, datetime.Inf))
		}
	case *pf.DecimalType:
		mod, _ := types.Numeric.Modifier.Parse([]int32{l.Precision, l.Scale})
		return types.T{Def: types.Numeric.Def, Mod: mod}, func(v parquet.Value) types.Value { return types.NumericValue(unscaled(v, int(l.Scale))) }
	case *pf.IntType:
		return integerType(l)
	}
	switch kind := t.Kind(); {
	case schema.ConvertedType.V == deprecated.Interval:
		return types.Interval, func(v parquet.Value) types.Value {
			part := func(i int) uint32 { return binary.LittleEndian.Uint32(v.ByteArray()[4*i:]) }
			return types.Value{Bytes: datetime.Interval{Months: int32(part(0)), Days: int32(part(1)), Micros: 1000 * int64(part(2))}.Append(nil)}
		}
	case kind == parquet.Boolean:
		return types.Bool, func(v parquet.Value) types.Value { return types.BoolValue(v.Boolean()) }
	case kind == parquet.Int32:
		return types.Int4, word
	case kind == parquet.Int64:
		return types.Int8, word
	case kind == parquet.Int96: // nanoseconds of a Julian day
		return types.Timestamp, func(v parquet.Value) types.Value {
			n := v.Int96()
			return types.IntValue(datetime.Join(int64(n[2])-datetime.JulianEpoch, (int64(n[1])<<32|int64(n[0])+500)/1000))
		}
	case kind == parquet.Float:
		return types.Float4, func(v parquet.Value) types.Value { return types.FloatValue(float64(v.Float())) }
	case kind == parquet.Double:
		return types.Float8, func(v parquet.Value) types.Value { return types.FloatValue(v.Double()) }
	}
	return types.Bytea, byteString
}

// sinceUnix moves a count to gpgo's epoch. DuckDB writes the infinities as the greatest count and its negation.
func sinceUnix(count, epoch, infinity int64) int64 {
	switch {
	case count == infinity:
		return infinity
	case count <= -infinity:
		return ^infinity
	}
	return count - epoch
}

// integerType widens the unsigned ones.
func integerType(l *pf.IntType) (types.T, func(parquet.Value) types.Value) {
	switch {
	case l.BitWidth == 8 || l.BitWidth == 16 && l.IsSigned:
		return types.Int2, word
	case l.BitWidth == 16 || l.BitWidth == 32 && l.IsSigned:
		return types.Int4, word
	case l.IsSigned:
		return types.Int8, word
	case l.BitWidth == 32:
		return types.Int8, func(v parquet.Value) types.Value { return types.IntValue(int64(v.Uint32())) }
	}
	mod, _ := types.Numeric.Modifier.Parse([]int32{int32(len(strconv.FormatUint(1<<64-1, 10)))})
	return types.T{Def: types.Numeric.Def, Mod: mod}, func(v parquet.Value) types.Value { return types.NumericValue(decimal.FromInt128(0, v.Uint64(), 0)) }
}

func unscaled(v parquet.Value, scale int) decimal.Number {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return decimal.New(word(v).Word, scale)
	}
	b := v.ByteArray()
	coef := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		coef.Sub(coef, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return decimal.FromBig(coef, scale)
}

func halfFloat(v parquet.Value) types.Value {
	half := binary.LittleEndian.Uint16(v.ByteArray())
	// In a float32's places the bits are right, but for the exponent's bias, unless it is all ones.
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return types.FloatValue(float64(math.Float32frombits(bits | 0x7f800000)))
	}
	return types.FloatValue(math.Ldexp(float64(math.Float32frombits(bits)), 127-15))
}
