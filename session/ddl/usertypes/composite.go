package usertypes

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// CreateComposite runs CREATE TYPE ... AS (...).
func CreateComposite(e *object.Env, n *pg.CompositeTypeStmt) {
	t := &catalog.Type{Header: object.NewRelationHeader(e, n.Typevar), Class: types.ClassComposite}
	for _, def := range n.Coldeflist {
		addAttribute(e, t, def.GetColumnDef())
	}
	e.Create(t)
}

func addAttribute(e *object.Env, t *catalog.Type, def *pg.ColumnDef) {
	t.Columns = object.AppendColumn(t.Columns, catalog.ColumnID(len(t.Columns)), def.Colname, attributeType(e, t, def))
}

func attributeType(e *object.Env, t *catalog.Type, def *pg.ColumnDef) types.T {
	attribute := object.ColumnType(e, def)
	for pending := []catalog.OID{catalog.UserType(attribute)}; len(pending) > 0; pending = pending[1:] {
		if pending[0] == t.OID {
			panic(pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", t.Name))
		}
		if inner := e.Catalog().Object(pending[0]); inner != nil {
			pending = append(pending, catalog.TypesUsed(inner)...)
		}
	}
	return attribute
}

// AlterComposite runs ALTER TYPE ... ADD, DROP and ALTER ATTRIBUTE, and returns the type.
func AlterComposite(e *object.Env, n *pg.AlterTableStmt) *catalog.Type {
	t, ok := e.Edit(object.Ref{Type: n.Objtype, Relation: n.Relation}, storage.AccessExclusive).(*catalog.Type)
	if !ok || t.Class != types.ClassComposite {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a composite type`, n.Relation.Relname))
	}
	for _, node := range n.Cmds {
		switch cmd := node.GetAlterTableCmd(); cmd.Subtype {
		case pg.AlterTableType_AT_AddColumn:
			addAttribute(e, t, cmd.Def.GetColumnDef())
		case pg.AlterTableType_AT_DropColumn:
			dropAttribute(e, t, cmd)
		default:
			checkNoValues(e, t)
			object.RequireColumn(t, cmd.Name).Type = attributeType(e, t, cmd.Def.GetColumnDef()).Implicit()
		}
	}
	e.Put(t)
	CheckUsersOf(e, t)
	return t
}

func dropAttribute(e *object.Env, t *catalog.Type, cmd *pg.AlterTableCmd) {
	isNamed := func(c catalog.Column) bool { return c.Name == cmd.Name }
	if cmd.MissingOk && !slices.ContainsFunc(t.Columns, isNamed) {
		e.Notice(pgerr.SuccessfulCompletion, `column "%s" of relation "%s" does not exist, skipping`, cmd.Name, t.Name)
		return
	}
	object.RequireColumn(t, cmd.Name)
	checkNoValues(e, t)
	t.Columns = slices.DeleteFunc(t.Columns, isNamed)
	for i := range t.Columns {
		t.Columns[i].ID = catalog.ColumnID(i + 1)
	}
}

// checkNoValues refuses to move or retype attributes if anything may hold values of the type, which have them by position.
func checkNoValues(e *object.Env, t *catalog.Type) {
	for _, user := range catalog.Dependents[catalog.Object](e.Catalog(), t.OID) {
		isHarmless := false
		switch user := user.(type) {
		case *catalog.Table:
			mentions := func(stored *catalog.Expr) bool {
				return slices.ContainsFunc(stored.Depends, func(d catalog.Dependency) bool { return d.On == t.OID })
			}
			isHarmless = !slices.Contains(catalog.TypesUsed(user), t.OID) && !slices.ContainsFunc(catalog.Exprs(user), mentions)
		case *catalog.Function:
			isHarmless = len(catalog.Exprs(user)) == 0 && len(catalog.Dependents[catalog.Object](e.Catalog(), user.OID)) == 0
		}
		if !isHarmless {
			panic(pgerr.Unsupported("dropping or retyping an attribute of a type that is in use").
				Detail("The type is used by %s.", dependency.Describe(e, dependency.Address{OID: user.Head().OID})))
		}
	}
}

// CheckUsersOf refuses a change of a composite type's attributes that a stored expression cannot follow, as it is kept as text.
func CheckUsersOf(e *object.Env, t *catalog.Type) {
	seen := map[catalog.OID]bool{t.OID: true}
	for pending := []catalog.OID{t.OID}; len(pending) > 0; pending = pending[1:] {
		for _, user := range catalog.Dependents[catalog.Object](e.Catalog(), pending[0]) {
			oid := user.Head().OID
			if seen[oid] {
				continue
			}
			seen[oid] = true
			pending = append(pending, oid)
			if !stillBinds(e, user) {
				panic(pgerr.Unsupported("changing attributes that a view, default or constraint spells out").
					Detail("The expression belongs to %s.", dependency.Describe(e, dependency.Address{OID: oid})))
			}
		}
	}
}

// stillBinds reports whether all the stored expressions of an object can be bound.
func stillBinds(e *object.Env, o catalog.Object) bool {
	var table *catalog.Table
	switch o := o.(type) {
	case *catalog.Table:
		table = o
	case *catalog.Type:
		table = o.DomainTable()
	default:
		table = e.Catalog().Table(object.ParentOf(o))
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
