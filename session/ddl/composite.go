package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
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
	e.checkUsersOf(t)
}

// checkUsersOf refuses a change of a composite type's attributes that a stored expression cannot follow, as it is kept as text.
func (e *Env) checkUsersOf(t *catalog.Type) {
	seen := map[catalog.OID]bool{t.OID: true}
	for pending := []catalog.OID{t.OID}; len(pending) > 0; pending = pending[1:] {
		for _, user := range catalog.Dependents[catalog.Object](e.catalog(), pending[0]) {
			oid := user.Head().OID
			if seen[oid] {
				continue
			}
			seen[oid], pending = true, append(pending, oid)
			if !e.stillBinds(user) {
				panic(pgerr.Unsupported("changing attributes that a view, default or constraint spells out").
					Detail("The expression belongs to %s.", e.describe(part{oid: oid})))
			}
		}
	}
}

// stillBinds reports whether all the stored expressions of an object can be bound.
func (e *Env) stillBinds(o catalog.Object) bool {
	var table *catalog.Table
	switch o := o.(type) {
	case *catalog.Table:
		table = o
	case *catalog.Type:
		table = o.DomainTable()
	default:
		table = e.catalog().Table(parentOf(o))
	}
	for _, stored := range catalog.Exprs(o) {
		if stored == catalog.QueryOf(o) {
			if rows, err := bind.StoredQuery(e, stored, o.Head().Owner); err != nil || len(rows.Fields) != len(catalog.ColumnsOf(o)) {
				return false
			}
		} else if _, _, _, err := bind.TableExpr(e, cmp.Or(table, &catalog.Table{}), stored); err != nil {
			return false
		}
	}
	if o, ok := o.(*catalog.Table); ok {
		return !slices.ContainsFunc(o.Columns, func(c catalog.Column) bool { _, err := bind.ColumnDefault(e, o, &c); return err != nil })
	}
	return true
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
