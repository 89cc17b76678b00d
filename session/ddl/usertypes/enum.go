package usertypes

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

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

// CreateEnum runs CREATE TYPE ... AS ENUM.
func CreateEnum(e *object.Env, n *pg.CreateEnumStmt) {
	t := &catalog.Type{Header: object.NewHeader(e, object.Qualify(n.TypeName), false, -1), Class: types.ClassEnum}
	for i, text := range parse.Strings(n.Vals) {
		checkLabel(t, text)
		t.Labels = append(t.Labels, types.Label{Word: int64(i) * types.LabelGap, Text: text})
	}
	e.Create(t)
}

// AlterEnum adds or renames a label. Stored values are the labels' words, which stay as they are.
func AlterEnum(e *object.Env, n *pg.AlterEnumStmt) {
	t := e.EditType(pg.ObjectType_OBJECT_TYPE, n.TypeName)
	if t.Class != types.ClassEnum {
		panic(pgerr.New(pgerr.WrongObjectType, "%s is not an enum", t.Name))
	}
	if n.SkipIfNewValExists && labelPosition(t, n.NewVal) >= 0 {
		e.Notice(pgerr.DuplicateObject, `enum label "%s" already exists, skipping`, n.NewVal)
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
		t.Labels[at].Text = n.NewVal
		e.Put(t)
		return
	}
	if n.NewValNeighbor != "" && n.NewValIsAfter {
		at++
	}
	t.Labels = slices.Insert(t.Labels, at, types.Label{Word: wordAt(t.Labels, at), Text: n.NewVal})
	e.Put(t)
}

// wordAt returns the word for a new label that is to stand at the given place.
func wordAt(labels []types.Label, at int) int64 {
	switch {
	case len(labels) == 0:
		return 0
	case at == 0:
		return labels[0].Word - types.LabelGap
	case at == len(labels):
		return labels[at-1].Word + types.LabelGap
	}
	before, after := labels[at-1], labels[at]
	if after.Word-before.Word < 2 {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, `no room is left between the labels "%s" and "%s"`, before.Text, after.Text))
	}
	return before.Word + (after.Word-before.Word)/2
}
