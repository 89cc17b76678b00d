package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// labelGap is the room between an enum's words, which each label added in between halves.
const labelGap = 1 << 32

func labelPosition(t *catalog.Type, text string) int {
	return slices.IndexFunc(t.Labels, func(l types.Label) bool { return l.Text == text })
}

func checkLabel(t *catalog.Type, text string) {
	if len(text) > types.MaxNameLen {
		panic(pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, text).Detail("Labels must be %d bytes or less.", types.MaxNameLen))
	}
	if labelPosition(t, text) >= 0 {
		panic(pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, text))
	}
}

func (e *Env) createEnum(n *pg.CreateEnumStmt) {
	t := &catalog.Type{Header: e.header(qualified(n.TypeName), false, -1), Class: types.ClassEnum}
	for i, text := range parse.Strings(n.Vals) {
		checkLabel(t, text)
		t.Labels = append(t.Labels, types.Label{Word: int64(i) * labelGap, Text: text})
	}
	e.create(t)
}

func (e *Env) alterEnum(n *pg.AlterEnumStmt) {
	t := e.editType(pg.ObjectType_OBJECT_TYPE, n.TypeName)
	if t.Class != types.ClassEnum {
		panic(pgerr.New(pgerr.WrongObjectType, "%s is not an enum", t.Name))
	}
	if n.SkipIfNewValExists && labelPosition(t, n.NewVal) >= 0 {
		e.notice(pgerr.DuplicateObject, `enum label "%s" already exists, skipping`, n.NewVal)
		return
	}
	checkLabel(t, n.NewVal)
	at := len(t.Labels)
	if existing := cmp.Or(n.OldVal, n.NewValNeighbor); existing != "" {
		at = labelPosition(t, existing)
		if at < 0 {
			panic(pgerr.New(pgerr.InvalidParameterValue, `"%s" is not an existing enum label`, existing))
		}
	}
	if n.OldVal != "" {
		e.checkLabelUnused(t, n.OldVal)
		t.Labels[at].Text = n.NewVal
		e.put(t)
		return
	}
	if n.NewValNeighbor != "" && n.NewValIsAfter {
		at++
	}
	var word int64
	switch {
	case len(t.Labels) == 0:
	case at == 0:
		word = t.Labels[0].Word - labelGap
	case at == len(t.Labels):
		word = t.Labels[at-1].Word + labelGap
	default:
		word = t.Labels[at-1].Word + (t.Labels[at].Word-t.Labels[at-1].Word)/2
		if word == t.Labels[at-1].Word {
			panic(pgerr.New(pgerr.ProgramLimitExceeded, `no room is left between the labels "%s" and "%s"`, t.Labels[at-1].Text, t.Labels[at].Text))
		}
	}
	t.Labels = slices.Insert(t.Labels, at, types.Label{Word: word, Text: n.NewVal})
	e.put(t)
}

// checkLabelUnused refuses to rename a label that a stored expression spells out.
func (e *Env) checkLabelUnused(t *catalog.Type, label string) {
	for _, o := range catalog.Dependents[catalog.Object](e.catalog(), t.OID) {
		for _, stored := range catalog.Exprs(o) {
			if strings.Contains(stored.SQL, parse.QuoteLiteral(label)) {
				panic(pgerr.Unsupported("renaming a label that a view, default or constraint names").
					Detail(`"%s" is named in %s.`, label, e.describe(part{oid: o.Head().OID})))
			}
		}
	}
}
