package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

// These are the helpers of information_schema, which clients also call.
func init() {
	define("_pg_char_max_length", "The declared length of a string type.", aboutType(func(t types.T) (int, bool) {
		if t.Category == types.CategoryBitString {
			return int(t.Mod), t.Mod != types.NoMod
		}
		return int(t.Mod) - 4, t.Category == types.CategoryString && t.Mod != types.NoMod
	}))
	define("_pg_char_octet_length", "The most bytes that a value of a string type can take.", aboutType(func(t types.T) (int, bool) {
		const largestValue, bytesPerCharacter = 1 << 30, 4
		return pick(t.Mod == types.NoMod, largestValue, (int(t.Mod)-4)*bytesPerCharacter), t.Category == types.CategoryString && !t.Is(types.Name)
	}))
	define("_pg_interval_type", "The fields that an interval type is limited to.", kernel.F2("oid, int4 -> text", func(oid, mod int64) maybeText {
		fields, limited := strings.CutPrefix(types.T{Def: types.Interval.Def, Mod: int32(mod)}.String(), "interval ")
		return kernel.If(strings.ToUpper(fields), limited && types.OID(oid) == types.Interval.OID)
	}))
	define("_pg_numeric_precision", "The digits or bits of a numeric type.", aboutType(func(t types.T) (int, bool) {
		if precision, _, ok := t.Precision(); ok {
			return precision, true
		}
		bits, ok := binaryPrecisions[t.OID]
		return bits, ok
	}))
	define("_pg_numeric_precision_radix", "The base in which a numeric type's precision counts.", aboutType(func(t types.T) (int, bool) {
		return pick(t.Is(types.Numeric), 10, 2), t.Is(types.Numeric) || binaryPrecisions[t.OID] > 0
	}))
	define("_pg_numeric_scale", "The decimal places of an exact numeric type.", aboutType(func(t types.T) (int, bool) {
		_, scale, ok := t.Precision()
		return scale, ok || t.Rep == types.RepInt && binaryPrecisions[t.OID] > 0
	}))
	define("_pg_datetime_precision", "The decimal places of a type's seconds.", aboutType(func(t types.T) (int, bool) {
		return pick(t.Is(types.Date), 0, min(int(uint16(t.Mod)), 6)), t.Category == types.CategoryDateTime || t.Category == types.CategoryTimespan
	}))
	define("_pg_truetypid", "The type of a row of pg_attribute, or what lies beneath if that is a domain.", beneathDomain("oid", "atttypid", "typbasetype"))
	define("_pg_truetypmod", "The modifier of that type.", beneathDomain("int4", "atttypmod", "typtypmod"))
}

var binaryPrecisions = map[types.OID]int{types.Int2.OID: 16, types.Int4.OID: 32, types.Int8.OID: 64, types.Float4.OID: 24, types.Float8.OID: 53}

// aboutType lifts a property that only some built-in types have.
func aboutType(property func(types.T) (int, bool)) function.Overload {
	return kernel.F2("oid, int4 -> int4", func(oid, mod int64) kernel.Maybe[int] {
		t, ok := types.ByOID(types.OID(oid))
		if !ok {
			return kernel.Maybe[int]{}
		}
		t.Mod = int32(mod)
		return kernel.If(property(t))
	})
}

// beneathDomain returns a field of a row of pg_attribute or, if a row of pg_type is a domain, one of that.
func beneathDomain(result, attributeField, domainField string) function.Overload {
	return kernel.F1("record, record -> "+result, func(r *kernel.Row) types.Value {
		field := func(arg int, name string) types.Value {
			fields := r.Args[arg].Fields
			if at := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name }); at >= 0 && fields[at].Type.Rep == types.RepInt {
				return types.DecodeRow(r.Bytes(arg), fields)[at]
			}
			return types.Null
		}
		if field(1, "typtype").Word == int64(types.ClassDomain) {
			return field(1, domainField)
		}
		return field(0, attributeField)
	})
}
