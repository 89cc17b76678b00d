package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	pq "github.com/parquet-go/parquet-go"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// encoding is how a scalar type is written.
type encoding struct {
	node  pq.Node
	write func(types.Value) pq.Value
	// holds, if set, says whether Parquet's type has an equal of a value.
	holds func(types.Value) bool
}

var textEncoding = encoding{node: pq.String(), write: writeBytes}

// encodings has the types that are not written as text, but for numeric.
var encodings = map[types.OID]encoding{
	types.Bool.OID:        {node: pq.Leaf(pq.BooleanType), write: writeBool},
	types.Int2.OID:        {node: pq.Int(16), write: writeInt32},
	types.Int4.OID:        {node: pq.Int(32), write: writeInt32},
	types.Int8.OID:        {node: pq.Int(64), write: writeInt64},
	types.Oid.OID:         {node: pq.Int(64), write: writeInt64},
	types.Float4.OID:      {node: pq.Leaf(pq.FloatType), write: writeFloat},
	types.Float8.OID:      {node: pq.Leaf(pq.DoubleType), write: writeDouble},
	types.Text.OID:        textEncoding,
	types.Varchar.OID:     textEncoding,
	types.Bpchar.OID:      textEncoding,
	types.Bytea.OID:       {node: pq.Leaf(pq.ByteArrayType), write: writeBytes},
	types.JSON.OID:        {node: pq.JSON(), write: writeBytes},
	types.JSONB.OID:       {node: pq.JSON(), write: writeBytes},
	types.UUID.OID:        {node: pq.UUID(), write: writeFixedBytes},
	types.Date.OID:        {node: pq.Date(), write: writeDate, holds: holdsDate},
	types.Time.OID:        {node: pq.TimeAdjusted(pq.Microsecond, false), write: writeInt64, holds: holdsTime},
	types.Timestamp.OID:   {node: pq.TimestampAdjusted(pq.Microsecond, false), write: writeTimestamp, holds: holdsTimestamp},
	types.Timestamptz.OID: {node: pq.TimestampAdjusted(pq.Microsecond, true), write: writeTimestamp, holds: holdsTimestamp},
	types.Interval.OID:    {node: pq.IntervalNode(), write: writeInterval, holds: holdsInterval},
}

func writeBool(v types.Value) pq.Value       { return pq.BooleanValue(v.IsTrue()) }
func writeInt32(v types.Value) pq.Value      { return pq.Int32Value(int32(v.Word)) }
func writeInt64(v types.Value) pq.Value      { return pq.Int64Value(v.Word) }
func writeFloat(v types.Value) pq.Value      { return pq.FloatValue(float32(v.Float())) }
func writeDouble(v types.Value) pq.Value     { return pq.DoubleValue(v.Float()) }
func writeBytes(v types.Value) pq.Value      { return pq.ByteArrayValue(v.Bytes) }
func writeFixedBytes(v types.Value) pq.Value { return pq.FixedLenByteArrayValue(v.Bytes) }
func writeDate(v types.Value) pq.Value       { return pq.Int32Value(int32(v.Word + unixEpochDays)) }
func writeTimestamp(v types.Value) pq.Value  { return pq.Int64Value(v.Word + unixEpochMicros) }

func holdsDate(v types.Value) bool { return !datetime.IsInfDate(v.Word) }

// holdsTime is false for 24:00:00.
func holdsTime(v types.Value) bool { return v.Word < datetime.Day }

func holdsTimestamp(v types.Value) bool {
	return v.Word != datetime.NegInf && v.Word < math.MaxInt64-unixEpochMicros
}

// writeInterval writes months, days and milliseconds, each unsigned and of four bytes.
func writeInterval(v types.Value) pq.Value {
	interval := datetime.DecodeInterval(v.Bytes)
	b := make([]byte, 0, 12)
	b = binary.LittleEndian.AppendUint32(b, uint32(interval.Months))
	b = binary.LittleEndian.AppendUint32(b, uint32(interval.Days))
	b = binary.LittleEndian.AppendUint32(b, uint32(interval.Micros/1000))
	return pq.FixedLenByteArrayValue(b)
}

func holdsInterval(v types.Value) bool {
	interval := datetime.DecodeInterval(v.Bytes)
	millis := uint32(interval.Micros / 1000)
	return interval.Months >= 0 && interval.Days >= 0 && int64(millis)*1000 == interval.Micros
}

// The most digits of a decimal that is stored in 32 bits, and that other engines read at all.
const (
	maxInt32Digits   = 9
	maxDecimalDigits = 38
)

// decimalEncoding takes the narrowest physical type.
func decimalEncoding(precision, scale int) encoding {
	word := func(v types.Value) int64 {
		coefficient, _ := decimal.Decode(v.Bytes).Round(scale).Coefficient()
		return coefficient
	}
	switch {
	case precision <= maxInt32Digits:
		write := func(v types.Value) pq.Value { return pq.Int32Value(int32(word(v))) }
		return encoding{node: pq.Decimal(scale, precision, pq.Int32Type), write: write}
	case precision <= decimal.MaxWordDigits:
		write := func(v types.Value) pq.Value { return pq.Int64Value(word(v)) }
		return encoding{node: pq.Decimal(scale, precision, pq.Int64Type), write: write}
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), 128)
	write := func(v types.Value) pq.Value {
		coefficient := decimal.Decode(v.Bytes).Big(scale)
		twosComplement := coefficient.Mod(coefficient, modulus)
		return pq.FixedLenByteArrayValue(twosComplement.FillBytes(make([]byte, 16)))
	}
	return encoding{node: pq.Decimal(scale, precision, pq.FixedLenByteArrayType(16)), write: write}
}
