package trino

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// plainTypes has gpgo's type for each of Trino's that takes no parameters, or whose parameters do not matter.
var plainTypes = map[string]types.T{
	"boolean": types.Bool, "tinyint": types.Int2, "smallint": types.Int2, "integer": types.Int4, "bigint": types.Int8,
	"real": types.Float4, "double": types.Float8, "char": types.Bpchar, "varbinary": types.Bytea, "json": types.JSON,
	"date": types.Date, "uuid": types.UUID, "ipaddress": types.Inet, "interval year to month": types.Interval, "interval day to second": types.Interval,
	"time": types.Time, "time with time zone": types.Timetz, "timestamp": types.Timestamp, "timestamp with time zone": types.Timestamptz,
	"map": types.JSONB, "row": types.JSONB,
}

// splitType cuts a name such as timestamp(3) with time zone into that without its parameters, and those.
func splitType(name string) (bare, parameters string) {
	from, to := strings.Index(name, "("), strings.LastIndex(name, ")")
	if from < 0 || to < from {
		return strings.ToLower(name), ""
	}
	return strings.ToLower(name[:from] + name[to+1:]), name[from+1 : to]
}

// typeOf returns one that holds every value of a type of Trino's, which in the last resort is text.
func typeOf(name string) types.T {
	const finestTime = 6
	bare, parameters := splitType(name)
	digits, _ := strconv.Atoi(parameters)
	switch {
	case bare == "decimal":
		var precision, scale int32
		if _, err := fmt.Sscanf(strings.ReplaceAll(parameters, " ", ""), "%d,%d", &precision, &scale); err == nil {
			if mod, err := types.Numeric.Modifier.Parse([]int32{precision, scale}); err == nil {
				return types.T{Def: types.Numeric.Def, Mod: mod}
			}
		}
		return types.Numeric
	case bare == "array":
		// Trino's arrays of arrays need not be rectangles.
		if element := typeOf(parameters); !element.IsArray() && !element.Is(types.JSONB) {
			return types.T{Def: element.Array, Mod: element.Mod}
		}
		return types.JSONB
	case strings.HasPrefix(bare, "time") && digits > finestTime:
		return types.Text
	}
	return cmp.Or(plainTypes[bare], types.Text)
}

// converter makes a value, which lasts until its next call, of the JSON in which Trino sends one.
type converter func(jsondoc.Doc) (types.Value, error)

// newConverter takes Trino's type, and the one that is wanted, whose input reads the value's text.
func newConverter(name string, t types.T) converter {
	bare, parameters := splitType(name)
	format := types.DefaultFormat()
	format.IntervalStyle, _ = datetime.ParseIntervalStyle("sql_standard") // in which one sign is that of all fields
	var text []byte
	scratch := make([]byte, 0, 64)
	convert := func(d jsondoc.Doc) (types.Value, error) {
		if d.Kind() == jsondoc.String {
			text = append(text[:0], d.Text()...)
		} else {
			text = append(text[:0], d...)
		}
		if err := types.CheckUTF8(text); err != nil {
			return types.Null, err
		}
		return t.Input(scratch, text, format)
	}
	switch {
	case bare == "varbinary" && t.Is(types.Bytea):
		convert = func(d jsondoc.Doc) (_ types.Value, err error) {
			text, err = base64.StdEncoding.AppendDecode(text[:0], []byte(d.Text()))
			return types.Value{Bytes: text}, err
		}
	case t.Is(types.Timestamptz):
		read := convert
		convert = func(d jsondoc.Doc) (types.Value, error) {
			value, err := read(d)
			if err == nil && isRepeatedHour(text, value.Word) {
				err = pgerr.New(pgerr.InvalidDatetimeFormat, `"%s" stands for two moments`, text).Hint("Select the value AT TIME ZONE 'UTC'.")
			}
			return value, err
		}
	case bare == "array" && t.IsArray():
		convert = arrayConverter(newConverter(parameters, t.Element()), t.Element())
	}
	return func(d jsondoc.Doc) (_ types.Value, err error) {
		defer pgerr.Catch(&err) // for an escape that is no character
		if d.Kind() == jsondoc.Null {
			return types.Null, nil
		}
		return convert(d)
	}
}

// isRepeatedHour reports whether a text ends in a zone whose clocks showed its time twice. The input has taken the later moment.
func isRepeatedHour(text []byte, moment int64) bool {
	name := text[bytes.LastIndexByte(text, ' ')+1:]
	if !bytes.Contains(name, []byte("/")) {
		return false
	}
	zone, err := datetime.FindZone(string(name))
	if err != nil {
		return false
	}
	offsetAt := func(moment int64) int64 {
		_, seconds := datetime.Offset(zone, moment)
		return int64(seconds) * datetime.Second
	}
	before := offsetAt(moment - 24*60*60*datetime.Second)
	turnedBack := before - offsetAt(moment)
	return turnedBack > 0 && offsetAt(moment-turnedBack) == before
}

func arrayConverter(convert converter, element types.T) converter {
	return func(d jsondoc.Doc) (types.Value, error) {
		var items []types.Value
		for item := range d.Elements() {
			value, err := convert(item)
			if err != nil {
				return types.Null, err
			}
			items = append(items, value.Clone())
		}
		return types.ArrayValue(element, items...), nil
	}
}
