package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Collation resolves the name of a collation.
func Collation(env Env, name []*pg.Node, location int32) (_ *collate.Collation, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).collation(&name, location), nil
}

// Collated returns the type of a column or a variable that is declared with a COLLATE clause, which may be nil.
func Collated(env Env, t types.T, clause *pg.CollateClause) (_ types.T, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).collated(t, clause), nil
}

func (b *binder) collated(t types.T, clause *pg.CollateClause) types.T {
	if clause == nil {
		return t
	}
	collation := b.collation(&clause.Collname, clause.Location)
	requireCollatable(t, clause)
	return t.Collated(types.Collating{Collation: collation}).Implicit()
}

func requireCollatable(t types.T, clause *pg.CollateClause) {
	if !t.IsCollatable() && !t.Is(types.Unknown) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t.Plain()).At(clause.Location))
	}
}

func (b *binder) collation(written *[]*pg.Node, location int32) *collate.Collation {
	name := pgerr.MustAt(catalog.Qualify(parse.Strings(*written)))(location)
	if c := collate.ByName(name.Name); c != nil && syntax.IsSystem(name) && !b.Names.KeepsUsersMeaning(catalog.Collations, name) {
		return c
	}
	o, _ := b.Find(catalog.Collations, name, location)
	if o == nil {
		pgerr.MustAt(b.Env.Scope().SchemasFor(name))(location)
		panic(pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name).At(location))
	}
	b.DeparseName(written, o)
	return o.(*catalog.Collation).Def()
}

func (b *binder) collate(n *pg.CollateClause) logical.Expr {
	e := b.Expr(n.Arg)
	if _, isLiteral := e.(*logical.Const); !isLiteral {
		e = b.coerce.Typed(e)
	}
	requireCollatable(e.Type(), n)
	return b.coerce.Collate(e, types.Collating{Collation: b.collation(&n.Collname, n.Location), Explicit: true})
}

// collationFor is COLLATION FOR (e).
func (b *binder) collationFor(e logical.Expr) logical.Expr {
	t := e.Type()
	switch c := t.Collating; {
	case c.Rival != nil, c.Collation == nil && build.IsUntyped(e):
		return logical.Null(types.Text)
	case !t.IsCollatable() && !build.IsUntyped(e):
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t.Plain()))
	}
	return build.Text(CollationName(b.Env.Scope(), t.Collation(collate.Default)))
}

// CollationName returns SQL for a collation's name, with its schema if the search path does not find it.
func CollationName(scope *catalog.Scope, c *collate.Collation) string {
	o := catalog.Get[*catalog.Collation](scope.Catalog, catalog.OID(c.OID))
	if o == nil {
		return parse.Quote(c.Name)
	}
	name := scope.ShortName(o)
	if collate.ByName(name.Name) != nil {
		name = scope.FullName(o)
	}
	if name.Schema == "" {
		return parse.Quote(name.Name)
	}
	return parse.Quote(name.Schema) + "." + parse.Quote(name.Name)
}

// inCollatedOrder gives each key that a collation orders a column of sort keys, so that they are made once, and before any motion.
func (b *binder) inCollatedOrder(input logical.Node, keys []logical.SortKey) (logical.Node, []logical.SortKey) {
	compute := &logical.Compute{Input: input}
	keys = slices.Clone(keys)
	for i, key := range keys {
		value := b.Columns.Ref(key.Column)
		if sortKey := b.coerce.SortKey(value, value.T.Collating); sortKey != logical.Expr(value) {
			keys[i].Column = b.NewColumn("", "", sortKey.Type())
			compute.Add(keys[i].Column, sortKey)
		}
	}
	if compute.Columns == nil {
		return input, keys
	}
	return compute, keys
}

func (b *binder) sort(input logical.Node, keys []logical.SortKey) logical.Node {
	n := &logical.Sort{}
	n.Input, n.Keys = b.inCollatedOrder(input, keys)
	return n
}

// equated aligns the collations of values that are tested for equality, in place.
func (b *binder) equated(values ...logical.Expr) []logical.Expr {
	coerce.RequireCollation(b.coerce.AlignAll(values), "string comparison")
	return values
}

// in tests whether a value is among others of its type.
func (b *binder) in(subject logical.Expr, items []logical.Expr) *logical.In {
	all := b.equated(append([]logical.Expr{subject}, items...)...)
	return &logical.In{Arg: all[0], List: all[1:]}
}
