package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go/deprecated"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/vector"
)

// scalar is how the values of a leaf are read. As they are stored, they are words
// (integers with their sign, booleans, and floats as a float8's bits) or bytes.
type scalar struct {
	t types.T
	// convert makes a value of the type of a stored one, or says why there is none. It may use buf.
	convert func(buf []byte, stored types.Value) (types.Value, error)
	// quick, if set, converts a whole vector without NULLs in place. It changes nothing if it reports false.
	quick func(*vector.Vector) bool
	order order
	// onlyNull marks the type that a writer gives a column in which it has seen no value.
	onlyNull bool
}

// order is that of the bounds in a footer.
type order uint8

const (
	noOrder order = iota
	// signedOrder is that of a signed word, and ownOrder any other that agrees with the type's.
	signedOrder
	ownOrder
)

// olderTypes has the logical type for each annotation of the older kind that needs no parameters.
var olderTypes = map[deprecated.ConvertedType]pf.LogicalTypeValue{
	deprecated.UTF8:            &pf.StringType{},
	deprecated.Enum:            &pf.EnumType{},
	deprecated.Json:            &pf.JsonType{},
	deprecated.Map:             &pf.MapType{},
	deprecated.MapKeyValue:     &pf.MapType{},
	deprecated.List:            &pf.ListType{},
	deprecated.Date:            &pf.DateType{},
	deprecated.TimeMillis:      &pf.TimeType{Unit: millis},
	deprecated.TimeMicros:      &pf.TimeType{Unit: micros},
	deprecated.TimestampMillis: &pf.TimestampType{Unit: millis, IsAdjustedToUTC: true},
	deprecated.TimestampMicros: &pf.TimestampType{Unit: micros, IsAdjustedToUTC: true},
	deprecated.Int8:            &pf.IntType{BitWidth: 8, IsSigned: true},
	deprecated.Int16:           &pf.IntType{BitWidth: 16, IsSigned: true},
	deprecated.Uint8:           &pf.IntType{BitWidth: 8},
	deprecated.Uint16:          &pf.IntType{BitWidth: 16},
	deprecated.Uint32:          &pf.IntType{BitWidth: 32},
	deprecated.Uint64:          &pf.IntType{BitWidth: 64},
}

var millis, micros = pf.TimeUnit{Value: &pf.MilliSeconds{}}, pf.TimeUnit{Value: &pf.MicroSeconds{}}

// logicalType returns what an element is marked as, in either way, or nil.
func logicalType(e *pf.SchemaElement) pf.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &pf.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	}
	return olderTypes[e.ConvertedType.V]
}

// scalarOf maps a leaf's type. A mark that does not fit how the values are stored is an error.
func scalarOf(e *pf.SchemaElement) scalar {
	physical := e.Type.V
	isWord := physical == pf.Int32 || physical == pf.Int64
	isBytes := physical == pf.ByteArray || physical == pf.FixedLenByteArray
	require := func(fits bool, s scalar) scalar {
		if !fits {
			malformed("column %q is marked as a type that %s cannot hold", e.Name, physical)
		}
		return s
	}
	hasLength := func(n int32) bool { return physical == pf.FixedLenByteArray && e.TypeLength.V == n }
	switch l := logicalType(e).(type) {
	case *pf.StringType, *pf.EnumType:
		return require(isBytes, textScalar(physical))
	case *pf.NullType:
		return scalar{t: types.Text, onlyNull: true, convert: func([]byte, types.Value) (types.Value, error) { return types.Null, nil }}
	case *pf.JsonType:
		return require(isBytes, scalar{t: types.JSON, convert: readJSON})
	case *pf.Float16Type:
		return require(hasLength(2), scalar{t: types.Float4, convert: readHalfFloat})
	case *pf.UUIDType:
		return require(hasLength(16), asStored(types.UUID, ownOrder))
	case *pf.DateType:
		return require(physical == pf.Int32, dateScalar)
	case *pf.TimeType:
		return require(isWord, timeScalar(l.Unit))
	case *pf.TimestampType:
		return require(physical == pf.Int64, timestampScalar(l))
	case *pf.DecimalType:
		return require((isWord || isBytes) && l.Scale >= 0 && l.Scale <= maxReadDigits, decimalScalar(l, isWord))
	case *pf.IntType:
		return require(physical == pf.Int32 && l.BitWidth < 64 || physical == pf.Int64, integerScalar(l, physical))
	}
	if e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval {
		return require(hasLength(12), scalar{t: types.Interval, convert: readInterval})
	}
	return physicalScalar(physical)
}

// physicalScalar maps a leaf that says no more of itself than how it is stored.
func physicalScalar(physical pf.Type) scalar {
	switch physical {
	case pf.Boolean:
		return asStored(types.Bool, noOrder)
	case pf.Int32:
		return asStored(types.Int4, signedOrder)
	case pf.Int64:
		return asStored(types.Int8, signedOrder)
	case pf.Int96:
		return scalar{t: types.Timestamptz, convert: readInt96}
	case pf.Float:
		return asStored(types.Float4, noOrder)
	case pf.Double:
		return asStored(types.Float8, noOrder)
	}
	return asStored(types.Bytea, ownOrder)
}

func asStored(t types.T, o order) scalar {
	return scalar{
		t:       t,
		convert: func(_ []byte, v types.Value) (types.Value, error) { return v, nil },
		quick:   func(*vector.Vector) bool { return true },
		order:   o,
	}
}

func textScalar(physical pf.Type) scalar {
	s := scalar{t: types.Text, order: ownOrder}
	s.convert = func(_ []byte, v types.Value) (types.Value, error) { return v, types.CheckUTF8(v.Bytes) }
	if physical == pf.ByteArray {
		// The heap has spaces between the values, so it is text only if each of them is.
		s.quick = func(v *vector.Vector) bool { return types.CheckUTF8(v.Heap()) == nil }
	}
	return s
}

func readJSON(_ []byte, v types.Value) (types.Value, error) {
	if err := types.CheckUTF8(v.Bytes); err != nil {
		return v, err
	}
	return v, jsondoc.Check(v.Bytes)
}

// within returns the quick conversion that multiplies and adds to words between two bounds.
func within(least, greatest, factor, offset int64) func(*vector.Vector) bool {
	return func(v *vector.Vector) bool {
		if lo, hi := simd.Bounds(v.Words); lo < least || hi > greatest {
			return false
		}
		if factor != 1 || offset != 0 {
			for i, word := range v.Words {
				v.Words[i] = word*factor + offset
			}
		}
		return true
	}
}

// integerScalar widens the unsigned ones.
func integerScalar(l *pf.IntType, physical pf.Type) scalar {
	switch {
	case l.IsSigned && (l.BitWidth >= 32 || physical == pf.Int64):
		return physicalScalar(physical)
	case physical == pf.Int64:
		const uint64Digits = 20
		convert := func(_ []byte, v types.Value) (types.Value, error) {
			return types.NumericValue(decimal.FromInt128(0, uint64(v.Word), 0)), nil
		}
		return scalar{t: numericType(uint64Digits, 0), convert: convert, quick: scaled(0, decimal.Pow10[decimal.MaxWordDigits]-1, 0), order: ownOrder}
	case l.BitWidth == 32:
		convert := func(_ []byte, v types.Value) (types.Value, error) { return types.IntValue(int64(uint32(v.Word))), nil }
		return scalar{t: types.Int8, convert: convert, quick: within(0, math.MaxInt32, 1, 0), order: ownOrder}
	case l.BitWidth == 16 && !l.IsSigned:
		return asStored(types.Int4, signedOrder)
	}
	convert := func(_ []byte, v types.Value) (types.Value, error) {
		if v.Word != int64(int16(v.Word)) {
			return v, pgerr.New(pgerr.NumericValueOutOfRange, "smallint out of range")
		}
		return v, nil
	}
	return scalar{t: types.Int2, convert: convert, quick: within(math.MinInt16, math.MaxInt16, 1, 0), order: signedOrder}
}

// DuckDB writes the infinities as the greatest count and its negation.
var dateScalar = scalar{
	t: types.Date,
	convert: func(_ []byte, v types.Value) (types.Value, error) {
		switch {
		case v.Word == math.MaxInt32:
			return types.IntValue(datetime.DateInf), nil
		case v.Word <= -math.MaxInt32:
			return types.IntValue(datetime.DateNegInf), nil
		case !datetime.ValidDate(v.Word - unixEpochDays):
			return v, datetime.OutOfRange("date")
		}
		return types.IntValue(v.Word - unixEpochDays), nil
	},
	quick: within(-usualDays, usualDays, 1, -unixEpochDays),
	order: signedOrder,
}

// usualDays from 1970, in either direction, are surely a valid date or timestamp.
const usualDays = 2_000_000

// toMicros rounds a count of some unit to microseconds.
func toMicros(unit pf.TimeUnit, count int64) (_ int64, ok bool) {
	switch unit.Value.(type) {
	case *pf.MilliSeconds:
		return count * 1000, count <= math.MaxInt64/1000 && count >= math.MinInt64/1000
	case *pf.NanoSeconds:
		whole := count / 1000
		return whole + datetime.FloorDiv(count-1000*whole+500, 1000), true
	}
	return count, true
}

func timeScalar(unit pf.TimeUnit) scalar {
	convert := func(_ []byte, v types.Value) (types.Value, error) {
		clock, ok := toMicros(unit, v.Word)
		if !ok || clock < 0 || clock > datetime.Day {
			return v, datetime.OutOfRange("time")
		}
		return types.IntValue(clock), nil
	}
	return scalar{t: types.Time, convert: convert, order: signedOrder}
}

func timestampScalar(l *pf.TimestampType) scalar {
	s := scalar{t: types.Timestamp, order: signedOrder}
	if l.IsAdjustedToUTC {
		s.t = types.Timestamptz
	}
	factor, _ := toMicros(l.Unit, 1) // zero for nanoseconds, whose greatest count is a real time
	s.convert = func(_ []byte, v types.Value) (types.Value, error) {
		unix, ok := toMicros(l.Unit, v.Word)
		switch {
		case factor > 0 && v.Word == math.MaxInt64:
			return types.IntValue(datetime.Inf), nil
		case factor > 0 && v.Word <= -math.MaxInt64:
			return types.IntValue(datetime.NegInf), nil
		case !ok || unix < math.MinInt64+unixEpochMicros || !datetime.ValidTimestamp(unix-unixEpochMicros):
			return v, datetime.OutOfRange("timestamp")
		}
		return types.IntValue(unix - unixEpochMicros), nil
	}
	if factor > 0 {
		limit := usualDays * datetime.Day / factor
		s.quick = within(-limit, limit, factor, -unixEpochMicros)
	}
	return s
}

// readInt96 reads the instant of Impala and older Spark: nanoseconds of a Julian day. Spark counts
// the microseconds from day zero in 64 bits, which overflow for the last years, and so they may here.
func readInt96(_ []byte, v types.Value) (types.Value, error) {
	nanos := int64(binary.LittleEndian.Uint64(v.Bytes))
	days := int64(int32(binary.LittleEndian.Uint32(v.Bytes[8:])))
	instant := (days-datetime.JulianEpoch)*datetime.Day + datetime.FloorDiv(nanos+500, 1000)
	const lastDay = math.MaxInt64/datetime.Day + datetime.JulianEpoch
	if max(days, -days) > lastDay || max(nanos, -nanos) > 1000*datetime.Day || !datetime.ValidTimestamp(instant) {
		return v, datetime.OutOfRange("timestamp")
	}
	return types.IntValue(instant), nil
}

// readInterval reads months, days and milliseconds, each unsigned and of four bytes.
func readInterval(buf []byte, v types.Value) (types.Value, error) {
	interval := datetime.Interval{
		Months: int32(binary.LittleEndian.Uint32(v.Bytes)),
		Days:   int32(binary.LittleEndian.Uint32(v.Bytes[4:])),
		Micros: 1000 * int64(binary.LittleEndian.Uint32(v.Bytes[8:])),
	}
	return types.Value{Bytes: interval.Append(buf)}, nil
}

func readHalfFloat(_ []byte, v types.Value) (types.Value, error) {
	half := binary.LittleEndian.Uint16(v.Bytes)
	// In a float32's places the bits are right, but for the exponent's bias, unless it is all ones.
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return types.FloatValue(float64(math.Float32frombits(bits | 0x7f800000))), nil
	}
	return types.FloatValue(math.Ldexp(float64(math.Float32frombits(bits)), 127-15)), nil
}

// maxReadDigits is the most that a numeric may declare.
const maxReadDigits = 1000

func numericType(precision, scale int32) types.T {
	mod, err := types.Numeric.Modifier.Parse([]int32{precision, scale})
	if err != nil {
		return types.Numeric
	}
	return types.T{Def: types.Numeric.Def, Mod: mod}
}

// scaled returns the quick conversion of coefficients between two bounds.
func scaled(least, greatest int64, scale int) func(*vector.Vector) bool {
	fits := within(least, greatest, 1, 0)
	return func(v *vector.Vector) bool {
		if scale > decimal.MaxWordDigits || !fits(v) {
			return false
		}
		v.Kind = vector.Scaled
		v.Scale = scale
		return true
	}
}

// decimalScalar reads a coefficient: an integer, or big-endian bytes in two's complement.
func decimalScalar(l *pf.DecimalType, isWord bool) scalar {
	s := scalar{t: numericType(l.Precision, l.Scale), order: ownOrder}
	scale := int(l.Scale)
	s.convert = func(buf []byte, v types.Value) (_ types.Value, err error) {
		if len(v.Bytes) > maxReadDigits/2 {
			return v, pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
		}
		n := decimal.New(v.Word, scale)
		if !isWord {
			n = decimal.FromBig(FromTwosComplement(v.Bytes), scale)
		}
		if s.t.Mod != types.NoMod {
			n, err = n.Fit(int(l.Precision), scale)
		}
		return types.Value{Bytes: n.Append(buf)}, err
	}
	limit := decimal.Pow10[min(max(int(l.Precision), 0), decimal.MaxWordDigits)] - 1
	s.quick = scaled(-limit, limit, scale)
	if isWord {
		s.order = signedOrder
		return s
	}
	ofWords := s.quick
	s.quick = func(v *vector.Vector) bool {
		for i := range v.Words {
			if word, ok := shortCoefficient(v.Bytes(i)); !ok || word > limit || word < -limit || scale > decimal.MaxWordDigits {
				return false
			}
		}
		for i := range v.Words {
			v.Words[i], _ = shortCoefficient(v.Bytes(i))
		}
		return ofWords(v)
	}
	return s
}

// FromTwosComplement reads a big-endian integer.
func FromTwosComplement(b []byte) *big.Int {
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}

// shortCoefficient is FromTwosComplement for what fits a word.
func shortCoefficient(b []byte) (word int64, ok bool) {
	if len(b) == 16 {
		word = int64(binary.BigEndian.Uint64(b[8:]))
		return word, int64(binary.BigEndian.Uint64(b)) == word>>63
	}
	if len(b) > 0 {
		word = int64(int8(b[0])) >> 7
	}
	for _, c := range b {
		if word != word<<8>>8 {
			return 0, false
		}
		word = word<<8 | int64(c)
	}
	return word, true
}
