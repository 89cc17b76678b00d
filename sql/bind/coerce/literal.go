package coerce

import (
	"bytes"
	"strconv"

	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// giveType reads an untyped literal as a value of the type beneath to, or infers a parameter's type.
func (c *Coercer) giveType(e logical.Expr, to types.T) logical.Expr {
	base := to.Underlying()
	switch e := e.(type) {
	case *logical.Param:
		if c.params.Types[e.Index].Is(types.Unknown) {
			c.params.Types[e.Index] = base.Declared().Plain()
		}
		return &logical.Param{Index: e.Index, T: c.params.Types[e.Index]}
	case *logical.Const:
		if e.Value.Null {
			return logical.Null(base)
		}
		if base.Class == types.ClassPseudo && base.Fields == nil && !base.Is(types.Cstring) && !base.Is(types.Void) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented").At(c.LocationOf(e)))
		}
		// An interval's fields decide what a bare number means. Other modifiers apply afterwards.
		if !base.Is(types.Interval) {
			base = base.Plain()
		}
		v, err := c.input(base, e.Value.Bytes)
		if err != nil {
			panic(pgerr.From(err).At(c.LocationOf(e)))
		}
		typed := &logical.Const{Value: v, T: base}
		if literal := c.Sources[e].GetAConst().GetSval(); literal != nil && (base.Is(types.Regclass) || storedtext.TextMayDrift(base)) {
			c.Deparser.Edit(func() { literal.Sval = string(base.Print(nil, v, c.Env.Format())) })
		}
		return typed
	}
	return e
}

// input reads a literal as a value of type t.
func (c *Coercer) input(t types.T, literal []byte) (types.Value, error) {
	if t.Is(types.Regclass) {
		if oid, ok := c.relationLiteral(string(literal)); ok {
			return types.IntValue(int64(oid)), nil
		}
	}
	if v, ok := c.Names.Literal(t, literal); ok {
		return v, nil
	}
	if t.Category != types.CategoryString && mayReadClock(literal) {
		c.Transient = true
	}
	v, err := t.Input(nil, literal, c.Env.Format())
	if err != nil {
		return v, err
	}
	v = v.Clone()
	c.Names.RecordLiteral(t, literal, v)
	return v, nil
}

// mayReadClock reports whether a literal has a word whose value depends on when it is read.
func mayReadClock(literal []byte) bool {
	lower := bytes.ToLower(literal)
	for _, word := range []string{"now", "today", "tomorrow", "yesterday"} {
		if bytes.Contains(lower, []byte(word)) {
			return true
		}
	}
	return false
}

// relationLiteral resolves the name in a regclass literal as any other name, so
// that stored text follows the relation and depends on it.
func (c *Coercer) relationLiteral(literal string) (oid catalog.OID, ok bool) {
	parts, ok := parse.SplitNames(literal, '.')
	if _, err := strconv.Atoi(literal); !ok || err == nil || len(parts) == 0 {
		return 0, false
	}
	o, _ := c.Find(catalog.Relations, pgerr.MustAt(catalog.Qualify(parts))(syntax.Nowhere), syntax.Nowhere)
	if o == nil {
		return 0, false
	}
	return o.Head().OID, true
}
