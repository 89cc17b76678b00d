package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// encoding is how a scalar type is written.
type encoding struct {
	// element describes it in the schema, but for its name and repetition.
	element pf.SchemaElement
	// store, if set, makes a value as it is stored, or reports that there is none. It may use buf.
	store func(buf []byte, v types.Value) (_ types.Value, ok bool)
	// quick, if set, does that for a whole vector without NULLs, in place. It changes nothing if it reports false.
	quick func(*vector.Vector) bool
	// holds, if set, says whether every reader takes a value for what it is.
	holds func(types.Value) bool
}

func unmarked(physical pf.Type) pf.SchemaElement { return pf.SchemaElement{Type: thrift.New(physical)} }

// marked gives an element its logical type in both ways, as older readers know only the second.
func marked(physical pf.Type, logical pf.LogicalTypeValue, older ...deprecated.ConvertedType) pf.SchemaElement {
	e := unmarked(physical)
	e.LogicalType.Value = logical
	for _, converted := range older {
		e.ConvertedType = thrift.New(converted)
	}
	return e
}

func fixed(length int32, e pf.SchemaElement) pf.SchemaElement {
	e.TypeLength = thrift.New(length)
	return e
}

var (
	textEncoding = encoding{element: marked(pf.ByteArray, &pf.StringType{}, deprecated.UTF8)}
	jsonEncoding = encoding{element: marked(pf.ByteArray, &pf.JsonType{}, deprecated.Json)}
)

// encodings has the types that are not written as text, but for numeric.
var encodings = map[types.OID]encoding{
	types.Bool.OID:    {element: unmarked(pf.Boolean)},
	types.Int2.OID:    {element: marked(pf.Int32, &pf.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)},
	types.Int4.OID:    {element: unmarked(pf.Int32)},
	types.Int8.OID:    {element: unmarked(pf.Int64)},
	types.Oid.OID:     {element: unmarked(pf.Int64)},
	types.Float4.OID:  {element: unmarked(pf.Float)},
	types.Float8.OID:  {element: unmarked(pf.Double)},
	types.Text.OID:    textEncoding,
	types.Varchar.OID: textEncoding,
	types.Bpchar.OID:  textEncoding,
	types.Bytea.OID:   {element: unmarked(pf.ByteArray)},
	types.JSON.OID:    jsonEncoding,
	types.JSONB.OID:   jsonEncoding,
	types.UUID.OID:    {element: fixed(16, marked(pf.FixedLenByteArray, &pf.UUIDType{}))},
	types.Date.OID: {
		element: marked(pf.Int32, &pf.DateType{}, deprecated.Date),
		store:   storeDate,
		quick:   within(-usualDays, usualDays, 1, unixEpochDays),
		holds:   func(v types.Value) bool { return !datetime.IsInfDate(v.Word) },
	},
	types.Time.OID: {
		element: marked(pf.Int64, &pf.TimeType{Unit: micros}),
		holds:   func(v types.Value) bool { return v.Word < datetime.Day }, // and not 24:00:00
	},
	types.Timestamp.OID:   timestampEncoding(marked(pf.Int64, &pf.TimestampType{Unit: micros})),
	types.Timestamptz.OID: timestampEncoding(marked(pf.Int64, &pf.TimestampType{Unit: micros, IsAdjustedToUTC: true}, deprecated.TimestampMicros)),
	types.Interval.OID: {
		element: fixed(12, marked(pf.FixedLenByteArray, nil, deprecated.Interval)),
		store:   storeInterval,
		holds:   holdsInterval,
	},
}

// storeDate writes the infinities as DuckDB does.
func storeDate(_ []byte, v types.Value) (types.Value, bool) {
	switch v.Word {
	case datetime.DateInf:
		return types.IntValue(math.MaxInt32), true
	case datetime.DateNegInf:
		return types.IntValue(-math.MaxInt32), true
	}
	return types.IntValue(v.Word + unixEpochDays), true
}

func timestampEncoding(element pf.SchemaElement) encoding {
	holds := func(v types.Value) bool { return v.Word != datetime.NegInf && v.Word < math.MaxInt64-unixEpochMicros }
	store := func(_ []byte, v types.Value) (types.Value, bool) {
		if datetime.IsInf(v.Word) {
			return types.IntValue(max(v.Word, -math.MaxInt64)), true
		}
		return types.IntValue(v.Word + unixEpochMicros), holds(v)
	}
	const limit = usualDays * datetime.Day
	return encoding{element: element, store: store, quick: within(-limit, limit, 1, unixEpochMicros), holds: holds}
}

// storeInterval writes months, days and milliseconds, each unsigned and of four bytes.
func storeInterval(buf []byte, v types.Value) (types.Value, bool) {
	interval := datetime.DecodeInterval(v.Bytes)
	buf = binary.LittleEndian.AppendUint32(buf, uint32(interval.Months))
	buf = binary.LittleEndian.AppendUint32(buf, uint32(interval.Days))
	buf = binary.LittleEndian.AppendUint32(buf, uint32(interval.Micros/1000))
	return types.Value{Bytes: buf}, holdsInterval(v)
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
	e := encoding{element: marked(pf.Int64, &pf.DecimalType{Precision: int32(precision), Scale: int32(scale)}, deprecated.Decimal)}
	e.element.Precision = thrift.New(int32(precision))
	e.element.Scale = thrift.New(int32(scale))
	if precision <= maxInt32Digits {
		e.element.Type.V = pf.Int32
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), 128)
	e.store = func(buf []byte, v types.Value) (types.Value, bool) {
		n := decimal.Decode(v.Bytes)
		if !n.IsFinite() {
			return v, false
		}
		word, isShort := n.Round(scale).Coefficient()
		if precision <= decimal.MaxWordDigits {
			return types.IntValue(word), isShort
		}
		if isShort {
			return types.Value{Bytes: binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(buf, uint64(word>>63)), uint64(word))}, true
		}
		coefficient := n.Big(scale)
		return types.Value{Bytes: coefficient.Mod(coefficient, modulus).FillBytes(append(buf, make([]byte, 16)...))}, true
	}
	if precision > decimal.MaxWordDigits {
		e.element.Type.V = pf.FixedLenByteArray
		e.element = fixed(16, e.element)
		return e
	}
	e.quick = func(v *vector.Vector) bool {
		if v.Kind != vector.Scaled || v.Scale != scale {
			return false
		}
		v.Kind = vector.Word
		return true
	}
	return e
}
