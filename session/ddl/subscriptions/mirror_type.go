package subscriptions

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/extension"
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
			m.exec(t, "CREATE TYPE "+name+" AS ENUM ("+strings.Join(sliceutil.Map(labelTexts(source), parse.QuoteLiteral), ", ")+")")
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

func labelTexts(source publisher.Type) []string {
	return sliceutil.Map(source.Labels, func(l publisher.Label) string { return l.Text })
}

// followTypes alters the local types as the source's have been. Where values are then written otherwise, their tables are copied again.
func (m *mirror) followTypes() {
	labels := map[uint32]string{}
	for _, source := range m.source.Types {
		local := m.localType(source)
		printsDifferently := false
		switch {
		case local == nil:
		case source.Labels != nil && local.Class == types.ClassEnum:
			printsDifferently = m.renameLabels(source)
			m.addLabels(source)
		case source.Attributes != nil && local.Class == types.ClassComposite:
			printsDifferently = m.addAttributes(source, local)
		}
		for i := range m.sub.Tables {
			if entry := &m.sub.Tables[i]; printsDifferently && slices.Contains(source.Users, entry.Source.OID) {
				m.copyAgainOrAsk(entry, "has values of the type "+source.Name+", which has been altered")
			}
		}
		for _, label := range source.Labels {
			labels[label.OID] = label.Text
		}
	}
	if len(labels) > 0 {
		m.sub.Labels = labels
	}
}

func (m *mirror) alterType(source publisher.Type, action string) {
	pgerr.Check(m.e.Exec("ALTER TYPE " + quoteAll(".", source.Schema, source.Name) + " " + action))
}

func (m *mirror) localLabels(source publisher.Type) []string {
	return sliceutil.Map(m.localType(source).Labels, func(l types.Label) string { return l.Text })
}

// renameLabels reports whether the source has renamed any.
func (m *mirror) renameLabels(source publisher.Type) (hasRenamed bool) {
	for _, label := range source.Labels {
		was, isKnown := m.sub.Labels[label.OID]
		if !isKnown || was == label.Text {
			continue
		}
		hasRenamed = true
		if own := m.localLabels(source); slices.Contains(own, was) && !slices.Contains(own, label.Text) {
			m.alterType(source, "RENAME VALUE "+parse.QuoteLiteral(was)+" TO "+parse.QuoteLiteral(label.Text))
		}
	}
	return hasRenamed
}

// addLabels gives a local enum the labels that the source's has gained.
func (m *mirror) addLabels(source publisher.Type) {
	own := m.localLabels(source)
	place := ""
	for _, label := range slices.Backward(labelTexts(source)) {
		if !slices.Contains(own, label) {
			m.alterType(source, "ADD VALUE "+parse.QuoteLiteral(label)+place)
		}
		place = " BEFORE " + parse.QuoteLiteral(label)
	}
}

// addAttributes gives a local composite type those that the source's has gained, and reports whether there were any.
func (m *mirror) addAttributes(source publisher.Type, local *types.Def) bool {
	for i, own := range local.Fields {
		if i >= len(source.Attributes) || source.Attributes[i].Name != own.Name {
			panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `type %s at the publisher has lost its attribute "%s"`, source.Name, own.Name).
				Hint("Rename the attribute here too, or drop the type with CASCADE to have its columns made again."))
		}
	}
	gained := source.Attributes[len(local.Fields):]
	for _, attribute := range gained {
		m.alterType(source, "ADD ATTRIBUTE "+parse.Quote(attribute.Name)+" "+attribute.TypeName)
	}
	return len(gained) > 0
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
