package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// definition is the stored text that the binder is in. It is zero in a statement's own text.
type definition struct {
	stored *catalog.Expr
	// recording is set while stored is being made, and its names are looked up and not replayed.
	recording bool
	// role is whose privileges count, if not the caller's.
	role       catalog.OID
	invocation *invocation
	respelling *respelling
	// mayWrite is set in a statement of a function, which unlike a view may change data in WITH.
	mayWrite bool
	// nodeTypes, unless it is nil, collects the type of each expression.
	nodeTypes map[*pg.Node]types.T
}

// find resolves a name. In stored text, it also returns the columns that a relation had then.
func (b *binder) find(namespace catalog.Namespace, name catalog.QualifiedName, location int32) (catalog.Object, *catalog.Binding) {
	scope := b.env.Scope()
	if b.stored != nil {
		for i := range b.stored.Names {
			if binding := &b.stored.Names[i]; binding.Namespace == namespace && binding.Name == name {
				return scope.Object(binding.OID), binding
			}
		}
		if !b.recording {
			// Stored text binds every name but those of built-in objects.
			if name.Schema == "" {
				name.Schema = catalog.SystemSchemaName
			}
			if schema := scope.System.Schema(0, name.Schema); schema != nil {
				return scope.System.Lookup(catalog.Name{Namespace: namespace, Scope: schema.OID, Name: name.Name}), nil
			}
			return nil, nil
		}
	}
	o := must(scope.Find(namespace, name))(location)
	if o != nil {
		b.record(namespace, name, o)
	}
	return o, nil
}

func (b *binder) record(namespace catalog.Namespace, name catalog.QualifiedName, o catalog.Object) {
	if !b.recording {
		return
	}
	binding := catalog.Binding{Namespace: namespace, Name: name, OID: o.Head().OID}
	binding.Overloaded = namespace == catalog.Functions && function.Overloads(name.Name) != nil
	for _, c := range catalog.ColumnsOf(o) {
		binding.Columns = append(binding.Columns, catalog.NamedColumn{ID: c.ID, Name: c.Name})
	}
	b.stored.Names = append(b.stored.Names, binding)
	if namespace != ownTable {
		b.dependOn(binding.OID, 0)
	}
}

// keepsUsersMeaning reports whether stored text used a name for a user's object alone.
// It still does if a later release has a built-in object of that name.
func (b *binder) keepsUsersMeaning(namespace catalog.Namespace, name catalog.QualifiedName) bool {
	return b.stored != nil && slices.ContainsFunc(b.stored.Names, func(binding catalog.Binding) bool {
		return binding.Namespace == namespace && binding.Name == name && binding.OID >= catalog.FirstUserOID && !binding.Overloaded
	})
}

func (b *binder) dependOn(oid catalog.OID, column catalog.ColumnID) {
	d := catalog.Dependency{On: oid, Column: column}
	if b.recording && oid >= catalog.FirstUserOID && !slices.Contains(b.stored.Depends, d) {
		b.stored.Depends = append(b.stored.Depends, d)
	}
}

// apart runs f on other text than the statement's, out of reach of the names around it.
func (b *binder) apart(d definition, f func()) {
	level, outer := b.level, b.definition
	b.level, b.definition = nil, d
	err := func() (err error) {
		defer pgerr.Catch(&err)
		f()
		return nil
	}()
	if b.level, b.definition = level, outer; err != nil {
		panic(withoutPosition(err))
	}
}

// withoutPosition is for an error in text that the client has not sent.
func withoutPosition(err error) *pgerr.Error {
	e := pgerr.From(err)
	e.Offset = 0
	return e
}

// replay runs f on the parsed text of e.
func (b *binder) replay(e *catalog.Expr, role catalog.OID, f func(*pg.SelectStmt)) {
	d := definition{stored: e, role: role}
	if b.invocation != nil {
		// The calls under way stay known, so that recursion through a view is seen.
		d.invocation = &invocation{function: &catalog.Function{}, caller: b.invocation}
	}
	b.apart(d, func() { f(must(parse.One(e.SQL))(nowhere).Node.GetSelectStmt()) })
}

// store prints a query, and has f bind that text while its names are recorded.
func store(env Env, query *pg.Node, f func(*binder, *pg.SelectStmt)) *catalog.Expr {
	e := &catalog.Expr{SQL: must(parse.Print(query))(nowhere), Exact: true}
	b := newBinder(env, Params{})
	b.definition = definition{stored: e, recording: true}
	f(b, must(parse.One(e.SQL))(nowhere).Node.GetSelectStmt())
	return e
}

// StoreQuery checks the query of a view, and returns its stored form.
func StoreQuery(env Env, query *pg.Node) (stored *catalog.Expr, result *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	result = b.result(b.statement(query))
	return store(env, query, func(b *binder, s *pg.SelectStmt) { b.settle(b.query(s)) }), result, nil
}

// StoredQuery binds the query of a view or a materialized view, as its owner.
func StoredQuery(env Env, query *catalog.Expr, owner catalog.OID) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	return b.result(b.storedQuery(query, owner)), nil
}

func (b *binder) storedQuery(query *catalog.Expr, role catalog.OID) (rel relation) {
	b.replay(query, role, func(s *pg.SelectStmt) { rel = b.settle(b.query(s)) })
	return rel
}

// namedColumns returns a relation's columns, held in ids: all of them or, in
// stored text, those that it had then, under the names that they had.
func namedColumns(use *Use, ids []logical.ColumnID, then *catalog.Binding) []column {
	defined := catalog.ColumnsOf(use.Object)
	columns, uses := make([]column, 0, len(defined)), make([]columnUse, len(defined))
	for i, c := range defined {
		if then != nil {
			at, had := slices.BinarySearchFunc(then.Columns, c.ID, func(old catalog.NamedColumn, id catalog.ColumnID) int { return cmp.Compare(old.ID, id) })
			if !had {
				continue
			}
			c.Name = then.Columns[at].Name
		}
		uses[i] = columnUse{use, c.ID}
		columns = append(columns, column{name: c.Name, id: ids[i], table: use.Object.Head().OID, number: c.ID, uses: uses[i : i+1 : i+1]})
	}
	return columns
}
