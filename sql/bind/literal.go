package bind

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// giveType reads an untyped literal as a value of the type beneath to, or infers a parameter's type.
func (b *binder) giveType(e logical.Expr, to types.T) logical.Expr {
	base := to.Underlying()
	switch e := e.(type) {
	case *logical.Param:
		if b.params.Types[e.Index].Is(types.Unknown) {
			b.params.Types[e.Index] = base.Plain()
		}
		return &logical.Param{Index: e.Index, T: b.params.Types[e.Index]}
	case *logical.Const:
		if e.Value.Null {
			return logical.Null(base)
		}
		if base.Class == types.ClassPseudo && base.Fields == nil && !base.Is(types.Cstring) && !base.Is(types.Void) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented").At(b.at(e)))
		}
		// An interval's fields decide what a bare number means. Other modifiers apply afterwards.
		if !base.Is(types.Interval) {
			base = base.Plain()
		}
		v, err := b.input(base, e.Value.Bytes)
		if err != nil {
			panic(pgerr.From(err).At(b.at(e)))
		}
		typed := &logical.Const{Value: v, T: base}
		if literal := b.sources[e].GetAConst().GetSval(); literal != nil && (base.Is(types.Regclass) || textMayDrift(base)) {
			b.respelling.edit(func() { literal.Sval = string(base.Print(nil, v, b.env.Format())) })
		}
		return typed
	}
	return e
}

func (b *binder) input(t types.T, literal []byte) (types.Value, error) {
	if t.Is(types.Regclass) {
		if oid, ok := b.relationLiteral(string(literal)); ok {
			return types.IntValue(int64(oid)), nil
		}
	}
	if b.stored != nil {
		for _, known := range b.stored.Literals {
			if known.Type == t.OID && known.Mod == t.Mod && known.Text == string(literal) {
				return known.Value, nil
			}
		}
	}
	if t.Category != types.CategoryString {
		lower := bytes.ToLower(literal)
		for _, word := range []string{"now", "today", "tomorrow", "yesterday"} {
			b.transient = b.transient || bytes.Contains(lower, []byte(word))
		}
	}
	v, err := t.Input(nil, literal, b.env.Format())
	v = v.Clone()
	if err == nil && b.recording && textMayDrift(t) {
		b.stored.Literals = append(b.stored.Literals, catalog.Literal{Text: string(literal), Type: t.OID, Mod: t.Mod, Value: v})
	}
	return v, err
}

// textMayDrift reports whether the time zone, the date or interval style, or a rename can change what a type's text means.
func textMayDrift(t types.T) bool {
	if t = t.Underlying(); t.IsArray() {
		return textMayDrift(t.Element())
	}
	isName := t.Class == types.ClassEnum || slices.ContainsFunc([]types.T{types.Regtype, types.Regproc, types.Regprocedure, types.Regnamespace, types.Regrole}, t.Is)
	return isName || t.Category == types.CategoryDateTime || t.Is(types.Interval) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return textMayDrift(f.Type) })
}

func (b *binder) literal(n *pg.A_Const) logical.Expr {
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		return int4(int64(v.Ival.Ival))
	case *pg.A_Const_Boolval:
		return &logical.Const{Value: types.BoolValue(v.Boolval.Boolval), T: types.Bool}
	case *pg.A_Const_Sval:
		return &logical.Const{Value: types.TextValue(v.Sval.Sval), T: types.Unknown}
	case *pg.A_Const_Fval:
		digits, base := v.Fval.Fval, 0
		if !strings.ContainsAny(digits, "xXoObB") {
			digits, base = strings.ReplaceAll(digits, "_", ""), 10
		}
		if i, err := strconv.ParseInt(digits, base, 64); err == nil {
			if math.MinInt32 <= i && i <= math.MaxInt32 {
				return int4(i)
			}
			return logical.Int8(i)
		}
		return &logical.Const{Value: must(types.Numeric.Parse(nil, []byte(digits), b.env.Format()))(n.Location), T: types.Numeric}
	case *pg.A_Const_Bsval:
		return &logical.Const{Value: must(types.Bit.Parse(nil, []byte(v.Bsval.Bsval), nil))(n.Location), T: types.Bit}
	}
	return logical.Null(types.Unknown)
}

// relationLiteral resolves the name in a regclass literal as any other name, so
// that stored text follows the relation and depends on it.
func (b *binder) relationLiteral(literal string) (oid catalog.OID, ok bool) {
	parts, ok := parse.SplitNames(literal, '.')
	if _, err := strconv.Atoi(literal); !ok || err == nil || len(parts) == 0 {
		return 0, false
	}
	o, _ := b.find(catalog.Relations, must(catalog.Qualify(parts))(nowhere), nowhere)
	if o == nil {
		return 0, false
	}
	return o.Head().OID, true
}
