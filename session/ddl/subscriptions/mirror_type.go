package subscriptions

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/extension"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// ensureTypes creates those of a table's types that are missing here.
func (m *mirror) ensureTypes(t *publisher.Table) {
	for _, source := range m.source.Types {
		name := quoteAll(".", source.Schema, source.Name)
		if !slices.Contains(source.Users, t.OID) || m.localType(source) != nil {
			continue
		}
		switch {
		case source.Extension != "":
			// The column that needs one which is not built in will say so.
			if _, isBuiltIn := extension.Find(source.Extension); isBuiltIn {
				m.ensureSchema(t, source.Schema)
				m.exec(t, "CREATE EXTENSION IF NOT EXISTS "+parse.Quote(source.Extension)+" SCHEMA "+parse.Quote(source.Schema))
			}
		case source.Labels != nil:
			m.ensureSchema(t, source.Schema)
			m.exec(t, "CREATE TYPE "+name+" AS ENUM ("+strings.Join(sliceutil.Map(source.Labels, parse.QuoteLiteral), ", ")+")")
		case source.Definition != "":
			m.ensureSchema(t, source.Schema)
			m.exec(t, source.Definition)
		}
	}
}

// localType returns the type of a source type's name, or nil.
func (m *mirror) localType(source publisher.Type) *types.Def {
	t, _ := system.ParseType(m.e, quoteAll(".", source.Schema, source.Name)) // an error means that there is none
	return t.Def
}

// addLabels gives the local enums the labels that the source's have gained.
func (m *mirror) addLabels() {
	for _, source := range m.source.Types {
		local := m.localType(source)
		if source.Labels == nil || local == nil || local.Class != types.ClassEnum {
			continue
		}
		name := quoteAll(".", source.Schema, source.Name)
		own := sliceutil.Map(local.Labels, func(l types.Label) string { return l.Text })
		lost := slices.IndexFunc(own, func(label string) bool { return !slices.Contains(source.Labels, label) })
		place := ""
		for _, label := range slices.Backward(source.Labels) {
			switch {
			case slices.Contains(own, label):
			case lost >= 0:
				panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `type %s at the publisher has the label "%s", and lacks "%s"`, name, label, own[lost]).
					Hint("Rename or add the label here too, with ALTER TYPE."))
			default:
				pgerr.Check(m.e.Exec("ALTER TYPE " + name + " ADD VALUE " + parse.QuoteLiteral(label) + place))
			}
			place = " BEFORE " + parse.QuoteLiteral(label)
		}
	}
}

func (m *mirror) typeOf(t *publisher.Table, c *catalog.SourceColumn) types.T {
	local, err := system.ParseType(m.e, c.TypeName)
	if err != nil {
		panic(m.errDefining(t, err))
	}
	return local
}

// integerDigits has how many digits each integer type needs.
var integerDigits = map[types.OID]int{types.Int2.OID: 5, types.Int4.OID: 10, types.Int8.OID: 19}

// widens reports whether one type holds all the values of another.
func widens(from, to types.T) bool {
	if from.IsArray() && to.IsArray() {
		return widens(from.Element(), to.Element())
	}
	digits := integerDigits[from.OID]
	precision, scale, isLimited := to.Precision()
	switch {
	case to.Is(types.Numeric) && digits > 0:
		return !isLimited || scale >= 0 && precision-scale >= digits
	case to.Is(types.Numeric) && from.Is(types.Numeric):
		oldPrecision, oldScale, wasLimited := from.Precision()
		return !isLimited || wasLimited && scale >= oldScale && precision-scale >= oldPrecision-oldScale
	case digits > 0:
		return integerDigits[to.OID] >= digits
	case from.Is(types.Float4) && to.Is(types.Float8):
		return true
	case from.Is(to) && (to.Is(types.Interval) || to.Is(types.Bit)): // their modifiers are no sizes
		return false
	}
	isText := func(t types.T) bool { return t.Is(types.Text) || t.Is(types.Varchar) }
	isAsLong := to.Mod == types.NoMod || from.Mod != types.NoMod && to.Mod >= from.Mod
	return (from.Is(to) || isText(from) && isText(to)) && isAsLong
}
