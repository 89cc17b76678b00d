package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

func (e *Env) createComposite(n *pg.CompositeTypeStmt) {
	t := &catalog.Type{Header: e.relationHeader(n.Typevar), Class: types.ClassComposite}
	for _, def := range n.Coldeflist {
		e.addAttribute(t, def.GetColumnDef())
	}
	e.create(t)
}

func (e *Env) addAttribute(t *catalog.Type, def *pg.ColumnDef) {
	attribute := e.columnType(def)
	for pending := []catalog.OID{catalog.UserType(attribute)}; len(pending) > 0; pending = pending[1:] {
		if pending[0] == t.OID {
			panic(pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", t.Name))
		}
		if inner := e.catalog().Object(pending[0]); inner != nil {
			pending = append(pending, catalog.TypesUsed(inner)...)
		}
	}
	t.Columns = appendColumn(t.Columns, catalog.ColumnID(len(t.Columns)), def.Colname, attribute)
}

func (e *Env) alterComposite(n *pg.AlterTableStmt) {
	t := e.edit(reference{objectType: n.Objtype, relation: n.Relation}, storage.AccessExclusive).(*catalog.Type)
	for _, node := range n.Cmds {
		cmd := node.GetAlterTableCmd()
		if t.Class != types.ClassComposite || cmd.Subtype != pg.AlterTableType_AT_AddColumn {
			panic(pgerr.Unsupported("dropping or retyping an attribute"))
		}
		e.addAttribute(t, cmd.Def.GetColumnDef())
	}
	e.put(t)
}

// checkRowTypeKept refuses to change the columns of a relation whose rows are values elsewhere.
func (e *Env) checkRowTypeKept(old, o catalog.Object) {
	same := func(a, b catalog.Column) bool { return a.ID == b.ID && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }
	if old == nil || o.Kind() == catalog.KindType || slices.EqualFunc(catalog.ColumnsOf(old), catalog.ColumnsOf(o), same) {
		return
	}
	if slices.Contains(catalog.TypesUsed(o), o.Head().OID) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", o.Head().Name))
	}
	e.checkRowTypeUnused(o, "changing the columns of")
}

func (e *Env) checkRowTypeUnused(relation catalog.Object, action string) {
	for _, user := range catalog.Dependents[catalog.Object](e.catalog(), relation.Head().OID) {
		if _, stores := user.(*catalog.Table); (stores || user.Kind() == catalog.KindType) && slices.Contains(catalog.TypesUsed(user), relation.Head().OID) {
			panic(pgerr.Unsupported(`%s "%s" while "%s" uses its row type`, action, relation.Head().Name, user.Head().Name))
		}
	}
}
