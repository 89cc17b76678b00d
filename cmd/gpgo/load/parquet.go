package load

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// parquetRows reads a Parquet file's columns of single values and of lists of them.
type parquetRows struct {
	reader   *parquet.GenericReader[any]
	leaves   []parquetLeaf
	names    []sourceColumn
	buffer   []parquet.Row
	batch    []parquet.Row
	record   record
	progress func(done, total int64)
}

type parquetLeaf struct {
	t       types.T
	convert func(parquet.Value) types.Value
	// For a list, these are the definition levels from which it is not NULL, and not empty.
	isList            bool
	present, nonEmpty int
}

func openParquet(in *input, progress func(done, total int64)) (_ *parquetRows, err error) {
	defer survive(&err)
	file, err := parquet.OpenFile(in.file, in.size)
	if err != nil {
		return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
	}
	p := &parquetRows{reader: parquet.NewGenericReader[any](file), buffer: make([]parquet.Row, 256), progress: progress}
	for _, top := range file.Root().Columns() {
		c, leaf := top, parquetLeaf{}
		for ; !c.Leaf() && len(c.Columns()) == 1 && (c.Repeated() || c.Columns()[0].Repeated()); c = c.Columns()[0] {
			if c.Repeated() {
				leaf.nonEmpty = c.MaxDefinitionLevel()
			}
		}
		if c.Repeated() {
			leaf.nonEmpty = c.MaxDefinitionLevel()
		}
		if leaf.isList, leaf.present = c.MaxRepetitionLevel() == 1, leaf.nonEmpty-1; !c.Leaf() || c.MaxRepetitionLevel() > 1 {
			return nil, fmt.Errorf("column %q is a structure, a map or a nested list, which cannot be loaded", top.Name())
		}
		leaf.t, leaf.convert = parquetType(c.Type(), convertedType(file, c.Index()))
		sqlType := leaf.t.String()
		if leaf.isList {
			sqlType += "[]"
		}
		p.leaves, p.names = append(p.leaves, leaf), append(p.names, sourceColumn{top.Name(), sqlType})
	}
	p.record.fields = make([]field, len(p.leaves))
	return p, nil
}

// survive reports the library's panic on a malformed file as an error.
func survive(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the file is damaged: %v", r)
	}
}

// convertedType returns a leaf's annotation of the older kind, the only one that intervals have.
func convertedType(file *parquet.File, leaf int) deprecated.ConvertedType {
	for _, element := range file.Metadata().Schema {
		if element.Type.Valid {
			if leaf--; leaf < 0 {
				return element.ConvertedType.V
			}
		}
	}
	return 0
}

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

func parquetType(t parquet.Type, converted deprecated.ConvertedType) (types.T, func(parquet.Value) types.Value) {
	var logical pf.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch l := logical.(type) {
	case *pf.StringType, *pf.EnumType:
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
	case converted == deprecated.Interval:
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

func (p *parquetRows) columns() []sourceColumn { return p.names }

func (p *parquetRows) next() (_ *record, err error) {
	defer survive(&err)
	if len(p.batch) == 0 {
		n, err := p.reader.ReadRows(p.buffer)
		if err != nil && !errors.Is(err, io.EOF) || n == 0 && int64(p.record.line) < p.reader.NumRows() {
			return nil, fmt.Errorf("the file is damaged or cut short: %v", err) //nolint:errorlint // an io.EOF here must not read as the end
		} else if n == 0 {
			return nil, io.EOF
		}
		p.batch = p.buffer[:n]
		p.progress(int64(p.record.line), p.reader.NumRows())
	}
	p.batch[0].Range(func(i int, values []parquet.Value) bool {
		p.record.fields[i] = p.leaves[i].field(p.record.fields[i].text[:0], values)
		return true
	})
	p.batch = p.batch[1:]
	p.record.line++
	return &p.record, nil
}

func (l *parquetLeaf) field(dst []byte, values []parquet.Value) field {
	level := values[0].DefinitionLevel()
	switch {
	case l.isList && level < l.present, !l.isList && values[0].IsNull():
		return field{dst, absent}
	case !l.isList:
		return field{l.t.Print(dst, l.convert(values[0]), format), exact}
	}
	var elements []types.Value
	for i := 0; level >= l.nonEmpty && i < len(values); i++ {
		if elements = append(elements, types.Null); !values[i].IsNull() {
			elements[i] = l.convert(values[i])
		}
	}
	return field{l.t.Array.Print(dst, types.ArrayValue(l.t, elements...), format), exact}
}
