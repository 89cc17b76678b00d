package ddl

import (
	"context"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Purge drops a temporary schema or a database with all that is in it, and asks nobody.
func Purge(ctx context.Context, txn *storage.Txn, o catalog.Object) (err error) {
	defer pgerr.Catch(&err)
	r := planRemoval(ctx, txn, part{oid: o.Head().OID})
	for _, p := range r.parts {
		if table := txn.Catalog().Table(p.oid); p.isDefault && !r.has[part{oid: p.oid}] {
			table = catalog.Clone(table)
			table.Column(p.column).Default = nil
			check(txn.Put(ctx, table))
		}
	}
	r.dropObjects()
	return nil
}

// describe names a part as messages do.
func (e *Env) describe(p part) string {
	scope := e.Scope()
	o := scope.Object(p.oid)
	name := string(o.Kind()) + " " + system.Name(scope, o)
	switch o := o.(type) {
	case *catalog.Constraint:
		return "constraint " + o.Name + " on " + e.describe(part{oid: o.Table})
	case *catalog.Function:
		return "function " + system.Signature(scope, o)
	case *catalog.Schema, *catalog.Database:
		return string(o.Kind()) + " " + o.Head().Name
	}
	for _, c := range catalog.ColumnsOf(o) {
		if c.ID == p.column {
			name = "column " + c.Name + " of " + name
		}
	}
	if p.isDefault {
		return "default value for " + name
	}
	return name
}

// maxReported bounds the objects that one message lists.
const maxReported = 100

// reportCascades tells what goes besides the named parts, or refuses if cascade does not allow it.
func (e *Env) reportCascades(r *removal, cascade bool, named []part) {
	var lines []string
	for _, l := range r.cascades[:min(len(r.cascades), maxReported)] {
		if cascade {
			lines = append(lines, "drop cascades to "+e.describe(l.part))
		} else {
			lines = append(lines, e.describe(l.part)+" depends on "+e.describe(l.needs))
		}
	}
	switch detail := strings.Join(lines, "\n"); {
	case lines == nil:
	case !cascade:
		err := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
		if len(named) == 1 {
			err.Message = "cannot drop " + e.describe(named[0]) + " because other objects depend on it"
		}
		panic(err.Detail("%s", detail).Hint("Use DROP ... CASCADE to drop the dependent objects too."))
	case len(lines) == 1:
		e.notice(pgerr.SuccessfulCompletion, "%s", detail)
	default:
		e.Notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(r.cascades)).Detail("%s", detail))
	}
}

// remove drops parts and, if cascade allows, what depends on them.
func (e *Env) remove(cascade bool, parts ...part) {
	r := planRemoval(e.Ctx, e.Txn, parts...)
	e.reportCascades(r, cascade, parts)
	edited := map[catalog.OID]*catalog.Table{}
	for _, p := range r.parts {
		table := e.catalog().Table(p.oid)
		if table != nil {
			e.checkIdle(table)
		}
		if p.column == 0 || r.has[part{oid: p.oid}] {
			continue
		}
		if edited[p.oid] == nil {
			edited[p.oid] = catalog.Clone(table)
		}
		table = edited[p.oid]
		if !p.isDefault {
			checkNotInOption(table, p.column, "drop")
			table.Columns = slices.DeleteFunc(table.Columns, func(c catalog.Column) bool { return c.ID == p.column })
		} else if c := table.Column(p.column); c != nil {
			c.Default = nil
		}
	}
	r.dropObjects()
	for _, table := range edited {
		if slices.ContainsFunc(table.Distribution.Keys, func(id catalog.ColumnID) bool { return table.Column(id) == nil }) {
			table.Distribution = catalog.Distribution{Kind: catalog.Random}
			e.rewrite(table, nil)
		} else {
			e.put(table)
		}
	}
}

func (e *Env) drop(n *pg.DropStmt) {
	var parts []part
	for _, name := range n.Objects {
		o := e.open(reference{objectType: n.RemoveType, name: name, missingOK: n.MissingOk}, storage.AccessExclusive, func(o catalog.Object) {
			if schema := e.catalog().Object(o.Head().Schema); schema == nil || !e.catalog().ActsAs(e.Role, schema.Head().Owner) {
				e.mustOwn(o)
			}
		})
		if o != nil {
			e.checkSeparable(o)
			parts = append(parts, part{oid: o.Head().OID})
		}
	}
	e.remove(n.Behavior == pg.DropBehavior_DROP_CASCADE, parts...)
}

// checkSeparable refuses to drop the index of a key, or the sequence of an identity column.
func (e *Env) checkSeparable(o catalog.Object) {
	var whole part
	switch o := o.(type) {
	case *catalog.Index:
		if key := e.keyOf(o); key != nil {
			whole.oid = key.OID
		}
	case *catalog.Sequence:
		if table := e.catalog().Table(parentOf(o)); table != nil && table.Column(o.Depends[0].Column).Sequence == o.OID {
			whole = part{oid: table.OID, column: o.Depends[0].Column}
		}
	}
	if whole.oid != 0 {
		panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", e.describe(part{oid: o.Head().OID}), e.describe(whole)).
			Hint("You can drop %s instead.", e.describe(whole)))
	}
}
