package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/usertypes"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func comment(e *Env, n *pg.CommentStmt) {
	if n.Objtype == pg.ObjectType_OBJECT_DOMCONSTRAINT {
		domain, name := n.Object.GetList().Items[0], n.Object.GetList().Items[1]
		t := e.EditType(pg.ObjectType_OBJECT_DOMAIN, domain.GetTypeName().Names)
		usertypes.RequireCheck(t, name.GetString_().Sval).Comment = n.Comment
		e.Put(t)
		return
	}
	ref := object.Ref{Type: n.Objtype, Name: n.Object}
	if x := extension.PLpgSQL; n.Objtype == pg.ObjectType_OBJECT_EXTENSION && n.Object.GetString_().GetSval() == x.Name && n.Comment == x.Comment {
		return // older dumps give it the comment that it has
	}
	if n.Objtype == pg.ObjectType_OBJECT_TABLE {
		// To Greenplum 6, an external table is a table.
		o, _ := e.Find(object.Ref{Type: object.AnyRelation, Name: n.Object})
		if table, ok := o.(*catalog.Table); ok && table.IsExternal() {
			ref.Type = pg.ObjectType_OBJECT_FOREIGN_TABLE
		}
	}
	var member string
	if n.Objtype == pg.ObjectType_OBJECT_COLUMN || n.Objtype == pg.ObjectType_OBJECT_TABCONSTRAINT {
		parts := n.Object.GetList().Items
		if len(parts) < 2 {
			panic(pgerr.New(pgerr.SyntaxError, "column name must be qualified"))
		}
		ref, member = object.Ref{Type: object.AnyRelation, Name: pg.MakeListNode(parts[:len(parts)-1])}, parts[len(parts)-1].GetString_().Sval
	}
	o := catalog.Clone(e.Open(ref, storage.ShareUpdateExclusive, func(o catalog.Object) {
		if role, ok := o.(*catalog.Role); ok {
			e.MustAdminister(role, "comment on")
		} else {
			e.MustOwn(o)
		}
	}))
	switch {
	case n.Objtype == pg.ObjectType_OBJECT_TABCONSTRAINT:
		o = e.RequireConstraint(o, member)
		o.Head().Comment = n.Comment
	case n.Objtype != pg.ObjectType_OBJECT_COLUMN:
		o.Head().Comment = n.Comment
	case o.Kind() == catalog.KindSequence:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot set comment on relation "%s"`, o.Head().Name))
	default:
		object.RequireColumn(o, member).Comment = n.Comment
	}
	e.Put(o)
}
