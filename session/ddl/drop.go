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

// part is what a drop can remove: an object, one of its columns, or a column's default.
type part struct {
	oid       catalog.OID
	column    catalog.ColumnID
	isDefault bool
}

// link says that a part cannot stay without another. An automatic one goes without CASCADE.
type link struct {
	part, needs part
	auto        bool
}

// dependentsOf returns the parts that need p.
func dependentsOf(c *catalog.Catalog, p part) (links []link) {
	if p.isDefault {
		return nil
	}
	on := func(d catalog.Dependency) bool { return d.On == p.oid && (p.column == 0 || d.Column == p.column) }
	reads := func(e *catalog.Expr) bool { return e != nil && slices.ContainsFunc(e.Depends, on) }
	covers := func(table catalog.OID, columns []catalog.ColumnID) bool {
		return table == p.oid && (p.column == 0 || slices.Contains(columns, p.column))
	}
	dependents := catalog.Dependents[catalog.Object](c, p.oid)
	switch o := c.Object(p.oid).(type) {
	case *catalog.Constraint:
		if o.Type == catalog.PrimaryKey || o.Type == catalog.Unique {
			links = append(links, link{part{oid: o.Index}, p, true})
		}
	case *catalog.Table:
		dependents = append(dependents, o)
	}
	for _, o := range dependents {
		h := o.Head()
		own := slices.ContainsFunc(h.Depends, func(d catalog.Dependency) bool { return d.Auto && on(d) })
		needed := slices.ContainsFunc(catalog.Dependencies(o), on)
		// What is a part of something else goes with that, and not with its schema.
		contained := (h.Schema == p.oid || h.Database == p.oid) && ownerOf(o) == 0
		switch o := o.(type) {
		case *catalog.Index:
			own = covers(o.Table, columnsNeeded(o))
		case *catalog.Constraint:
			own = covers(o.Table, o.Columns)
			needed = needed || o.Index == p.oid || covers(o.RefTable, o.RefColumns)
		case *catalog.Table:
			for _, column := range o.Columns {
				if o.Query == nil && p.column == 0 && catalog.UserType(column.Type) == p.oid || column.Generated && reads(column.Default) {
					links = append(links, link{part: part{oid: h.OID, column: column.ID}, needs: p})
				} else if reads(column.Default) {
					links = append(links, link{part: part{h.OID, column.ID, true}, needs: p})
				}
			}
			needed = needed && o.Query != nil
		}
		if own || needed || contained {
			links = append(links, link{part{oid: h.OID}, p, own})
		}
	}
	return links
}

// ownerOf returns the table that o is a part of, or zero.
func ownerOf(o catalog.Object) catalog.OID {
	switch o := o.(type) {
	case *catalog.Index:
		return o.Table
	case *catalog.Constraint:
		return o.Table
	case *catalog.Sequence:
		if len(o.Depends) > 0 {
			return o.Depends[0].On
		}
	}
	return 0
}

func columnsNeeded(index *catalog.Index) []catalog.ColumnID {
	columns := slices.Clone(index.Include)
	for _, key := range index.Keys {
		columns = append(columns, key.Column)
	}
	for _, e := range catalog.Exprs(index) {
		columns = append(columns, columnsRead(e, index.Table)...)
	}
	return columns
}

func columnsRead(e *catalog.Expr, table catalog.OID) (columns []catalog.ColumnID) {
	for _, d := range e.Depends {
		if d.On == table && d.Column > 0 {
			columns = append(columns, d.Column)
		}
	}
	return columns
}

// removal is all that a drop takes away.
type removal struct {
	ctx   context.Context
	txn   *storage.Txn
	parts []part
	has   map[part]bool
	// cascades are the links that need CASCADE.
	cascades []link
}

// planRemoval locks the given parts and all that go with them.
func planRemoval(ctx context.Context, txn *storage.Txn, parts ...part) *removal {
	r := &removal{ctx: ctx, txn: txn, has: map[part]bool{}}
	var links []link
	for _, p := range parts {
		links = r.add(p, links)
	}
	r.cascade(links)
	r.cascades = slices.DeleteFunc(r.cascades, func(l link) bool {
		o := txn.Catalog().Object(l.part.oid)
		return o == nil || l.part.column != 0 && r.has[part{oid: l.part.oid}] || r.has[part{oid: ownerOf(o)}]
	})
	return r
}

func (r *removal) covers(p part) bool {
	return r.has[p] || r.has[part{oid: p.oid}] || r.has[part{oid: p.oid, column: p.column}]
}

// cascade follows the links that lead to parts which do not go anyway.
func (r *removal) cascade(links []link) {
	for _, l := range links {
		if !r.covers(l.part) {
			r.cascades = append(r.cascades, l)
			r.cascade(r.add(l.part, nil))
		}
	}
}

// add takes in a part and those that go with it, and appends the links to all that need them.
func (r *removal) add(p part, links []link) []link {
	if r.covers(p) {
		return links
	}
	if o := r.txn.Catalog().Object(p.oid); o != nil {
		// A table's writers must not see its indexes and constraints change.
		tables := []catalog.OID{ownerOf(o)}
		if key, ok := o.(*catalog.Constraint); ok {
			tables = append(tables, key.RefTable)
		}
		for _, oid := range append(tables, p.oid) {
			if oid != 0 {
				check(r.txn.LockTable(r.ctx, oid, storage.AccessExclusive, storage.Wait))
			}
		}
	}
	r.has[p], r.parts = true, append(r.parts, p)
	own := dependentsOf(r.txn.Catalog(), p)
	links = append(links, own...)
	for _, l := range own {
		if l.auto {
			links = r.add(l.part, links)
		}
	}
	return links
}

func (r *removal) dropObjects() {
	for _, p := range slices.Backward(r.parts) {
		if p.column == 0 && r.txn.Catalog().Object(p.oid) != nil {
			check(r.txn.Drop(r.ctx, p.oid))
		}
	}
}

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

const maxReported = 100

// remove drops parts and, if cascade allows, what depends on them.
func (e *Env) remove(cascade bool, parts ...part) {
	r := planRemoval(e.Ctx, e.Txn, parts...)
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
		if len(parts) == 1 {
			err.Message = "cannot drop " + e.describe(parts[0]) + " because other objects depend on it"
		}
		panic(err.Detail("%s", detail).Hint("Use DROP ... CASCADE to drop the dependent objects too."))
	case len(lines) == 1:
		e.notice(pgerr.SuccessfulCompletion, "%s", detail)
	default:
		e.Notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(r.cascades)).Detail("%s", detail))
	}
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
		if table = edited[p.oid]; !p.isDefault {
			checkNotInOption(table, p.column, "drop")
			table.Columns = slices.DeleteFunc(table.Columns, func(c catalog.Column) bool { return c.ID == p.column })
		} else if c := table.Column(p.column); c != nil {
			c.Default = nil
		}
	}
	r.dropObjects()
	for _, table := range edited {
		if slices.ContainsFunc(table.Policy.Keys, func(id catalog.ColumnID) bool { return table.Column(id) == nil }) {
			table.Policy = catalog.Policy{Kind: catalog.Random}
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
		if table := e.catalog().Table(ownerOf(o)); table != nil && table.Column(o.Depends[0].Column).Sequence == o.OID {
			whole = part{oid: table.OID, column: o.Depends[0].Column}
		}
	}
	if whole.oid != 0 {
		panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", e.describe(part{oid: o.Head().OID}), e.describe(whole)).
			Hint("You can drop %s instead.", e.describe(whole)))
	}
}

// keyOf returns the primary key or unique constraint that an index enforces, or nil.
func (e *Env) keyOf(index *catalog.Index) *catalog.Constraint {
	for _, c := range catalog.Dependents[*catalog.Constraint](e.catalog(), index.OID) {
		if c.Type != catalog.ForeignKey {
			return c
		}
	}
	return nil
}
