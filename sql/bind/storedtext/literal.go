package storedtext

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
)

// Literal returns the value that a literal of type t had when the text was stored, if that was recorded.
func (n Names) Literal(t types.T, text []byte) (_ types.Value, ok bool) {
	if n.stored == nil {
		return types.Value{}, false
	}
	for _, known := range n.stored.Literals {
		if known.Type == t.OID && known.Mod == t.Mod && known.Text == string(text) {
			return known.Value, true
		}
	}
	return types.Value{}, false
}

// RecordLiteral notes a literal's value, if the text is about to be stored and could later be read otherwise.
func (n Names) RecordLiteral(t types.T, text []byte, v types.Value) {
	if n.recording && TextMayDrift(t) {
		n.stored.Literals = append(n.stored.Literals, catalog.Literal{Text: string(text), Type: t.OID, Mod: t.Mod, Value: v})
	}
}

var nameTypes = []types.T{types.Regtype, types.Regproc, types.Regprocedure, types.Regnamespace, types.Regrole}

// TextMayDrift reports whether the time zone, the date or interval style, or a rename can change what a type's text means.
func TextMayDrift(t types.T) bool {
	t = t.Underlying()
	if t.IsArray() {
		return TextMayDrift(t.Element())
	}
	if t.Subtype.Def != nil {
		return TextMayDrift(t.Subtype)
	}
	isName := t.Class == types.ClassEnum || slices.ContainsFunc(nameTypes, t.Is)
	isTime := t.Category == types.CategoryDateTime || t.Is(types.Interval)
	return isName || isTime || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return TextMayDrift(f.Type) })
}
