package function

import (
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// CastContext says where a cast may be applied without being written.
type CastContext uint8

// Each context also allows the casts of those before it.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

type cast struct {
	context CastContext
	fn      *Overload
}

var casts = map[[2]types.OID]cast{}

// RegisterCast adds casts from their argument's type to their result's. One
// without a Kernel keeps the representation. Call it only from an init function.
func RegisterCast(context CastContext, overloads ...Overload) {
	for _, o := range overloads {
		c := cast{context: context}
		if o.Name = o.Result.Name; o.Kernel != nil {
			c.fn = &o
		}
		casts[[2]types.OID{o.Args[0].OID, o.Result.OID}] = c
	}
}

var comparisonCasts = map[[2]types.OID]*Overload{}

// RegisterComparisonCast adds forms of implicit casts that cannot fail, for
// values that are only compared. Call it only from an init function.
func RegisterComparisonCast(overloads ...Overload) {
	for _, o := range overloads {
		o.Name = o.Result.Name
		comparisonCasts[[2]types.OID{o.Args[0].OID, o.Result.OID}] = &o
	}
}

// ComparisonCast returns what RegisterComparisonCast was given for two types, or nil.
func ComparisonCast(from, to types.T) *Overload {
	return comparisonCasts[[2]types.OID{from.Underlying().OID, to.OID}]
}

// RegisteredCast returns what RegisterCast was given for two types.
func RegisteredCast(from, to types.T) (fn *Overload, context CastContext, ok bool) {
	c, ok := casts[[2]types.OID{from.OID, to.OID}]
	return c.fn, c.context, ok
}

func canCastImplicitly(from, to types.T) bool {
	if from.Is(types.Unknown) {
		return true
	}
	_, ok := FindCast(from, to, Implicit)
	return ok
}

// FindCast returns the function that converts one type to another, or nil if the
// representation stays the same. It ignores modifiers and domains' constraints.
func FindCast(from, to types.T, context CastContext) (fn *Overload, ok bool) {
	from, to = from.Underlying(), to.Underlying()
	if from.Same(to) {
		return nil, true
	}
	if fn, least, ok := RegisteredCast(from, to); ok {
		return fn, least <= context
	}
	switch {
	case from.IsArray() && to.IsArray() && to.Elem.Array == to.Def:
		return arrayCast(from, to, context)
	case to.IsMultirange() && to.Range.OID == from.OID:
		return &Overload{Name: to.Name, Args: []types.T{from}, Result: to, Infallible: true, Kernel: mapValues(to, asMultirange)}, context == Explicit
	case from.IsRow() && to.Is(types.Record) && to.Fields == nil:
		return nil, true
	case from.IsRow() && to.IsRow() && (from.Is(types.Record) || to.Is(types.Record) || context == Explicit):
		return rowCast(from, to, max(context, Assignment))
	case from.Is(types.Unknown) && to.Category == types.CategoryString && !to.Is(types.Name):
		return nil, true
	case from.Is(types.Unknown),
		to.Category == types.CategoryString && context >= Assignment,
		from.Category == types.CategoryString && context == Explicit:
		return TextCast(from, to), true
	}
	return nil, false
}

func asMultirange(c *Call, s *scratch, v types.Value) (types.Value, error) {
	return types.Value{Bytes: c.Result.AppendRanges(s.result[:0], c.Result.Ranges(nil, v.Bytes))}, nil
}

// TextCast converts by printing one type and parsing the other.
func TextCast(from, to types.T) *Overload {
	o := &Overload{Name: to.Name, Args: []types.T{from}, Result: to}
	if dependsOnSession(from) || dependsOnSession(to) {
		o.Volatility = Stable
	}
	o.Infallible = to.Category == types.CategoryString
	if to.Is(types.Text) || to.Is(types.Varchar) {
		o.Kernel = printing(from)
		return o
	}
	general := mapValues(to, func(c *Call, s *scratch, v types.Value) (types.Value, error) {
		f := c.Env.Format()
		s.text = from.Print(s.text[:0], v, f)
		return to.Parse(s.result[:0], s.text, f)
	})
	fromText := from.Is(types.Text) || from.Is(types.Varchar)
	o.Kernel = func(c *Call, out *vector.Vector, args []*vector.Vector) error {
		if fromText && parseWords(c, out, args[0], to.Plain()) {
			return nil
		}
		return general(c, out, args)
	}
	return o
}

func printing(from types.T) Kernel {
	return func(c *Call, out *vector.Vector, args []*vector.Vector) error {
		in, format := args[0], c.Env.Format()
		out.Reset(vector.Bytes, c.Rows)
		for i := range c.Rows {
			if in.Kind == vector.Bytes { // of which one may take long
				if err := pgerr.Interrupted(c.Ctx); err != nil {
					return err
				}
			}
			out.SetAppended(i, in.AppendText(out.Heap(), i, from, format))
		}
		return nil
	}
}

// parseWords reads texts as COPY reads a column, unless one is unusual or wrong.
func parseWords(c *Call, out, texts *vector.Vector, to types.T) bool {
	if texts.Dict != nil {
		return false
	}
	out.Reset(vector.KindOf(to), c.Rows)
	converter := field.Converter{Format: c.Env.Format()}
	return converter.ParseWords(out, to, texts.Heap(), texts.Words)
}

// dependsOnSession reports whether a type's text may vary with settings or the catalog.
func dependsOnSession(t types.T) bool {
	switch t.Category {
	case types.CategoryString, types.CategoryUnknown, types.CategoryBool, types.CategoryUser, types.CategoryInternal, types.CategoryBitString,
		types.CategoryNetwork, types.CategoryGeometric:
		return t.Is(types.XML)
	case types.CategoryNumeric:
		return t.IsObjectName()
	}
	return true
}

// FitCast returns the function that applies to's modifier, or nil if it has none.
func FitCast(to types.T, explicit bool) *Overload {
	if to = to.Underlying(); to.Mod == types.NoMod || to.Modifier == nil {
		return nil
	}
	fit := mapValues(to, func(_ *Call, s *scratch, v types.Value) (types.Value, error) {
		return to.Modifier.Fit(s.result[:0], v, to.Mod, explicit)
	})
	return &Overload{Name: to.Name, Args: []types.T{to.Plain()}, Result: to,
		Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
			if fitScaled(out, args[0], to) {
				return nil
			}
			return fit(c, out, args)
		}}
}

// fitScaled rounds numerics to a declared scale, unless one does not fit.
func fitScaled(out, in *vector.Vector, to types.T) bool {
	precision, scale, ok := to.Precision()
	if !ok || scale < 0 || !out.Round(in, scale, decimal.HalfAwayFromZero) {
		return false
	}
	lo, hi := out.WordRange()
	return precision > decimal.MaxWordDigits || lo > -decimal.Pow10[precision] && hi < decimal.Pow10[precision]
}

// scratch is the buffers of a cast that converts one value at a time.
type scratch struct {
	arg, result [64]byte
	text        []byte
}

func mapValues(to types.T, convert func(*Call, *scratch, types.Value) (types.Value, error)) Kernel {
	return func(c *Call, out *vector.Vector, args []*vector.Vector) error {
		var s scratch
		out.Reset(vector.KindOf(to), 0)
		for i := range c.Rows {
			if err := pgerr.Interrupted(c.Ctx); err != nil {
				return err
			}
			v, err := convert(c, &s, args[0].Value(i, s.arg[:0]))
			if err != nil {
				return err
			}
			out.AppendValue(v)
		}
		return nil
	}
}
