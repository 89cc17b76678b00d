package indexes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

const maxIndexKeys = 32

// Create runs CREATE INDEX.
func Create(e *object.Env, n *pg.IndexStmt) {
	o := e.Open(object.RelationRef(n.Relation), storage.Share, e.MustOwn)
	table, ok := o.(*catalog.Table)
	if !ok || table.TableKind == catalog.ForeignTable {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot create index on relation "%s"`, o.Head().Name).
			Detail("%s", object.NotSupportedFor(o.Kind())))
	}
	e.CheckIdle(table) // a statement that is writing to it would not know of the index
	switch index := Add(e, table, n); {
	case index == nil:
	case table.IsPartitioned() && !n.Relation.Inh:
		inherit.MarkIfIncomplete(e, index)
	default:
		inherit.Spread(e, index)
		if index.IsSorted() {
			defer progress.Of(e.Ctx).Begin(progress.Task{Command: progress.CreateIndex, Table: uint32(table.OID), Index: uint32(index.OID)})()
			e.ExpectRowsOf(table)
			object.Validate(e, table.OID, index.OID)
		}
	}
}

// indexMethod returns an index's access method, or "" for btree.
func indexMethod(n *pg.IndexStmt) string {
	switch method := n.AccessMethod; {
	case method == "" || method == "btree":
		return ""
	case !slices.Contains([]string{"hash", "brin", "bitmap", "gin", "gist", "spgist"}, method):
		panic(ErrNoAccessMethod(method))
	case n.Unique:
		panic(pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support unique indexes`, method))
	}
	return n.AccessMethod
}

// indexOptions tune PostgreSQL's indexes. They are kept for dumps.
var indexOptions = []string{"fillfactor", "deduplicate_items", "fastupdate", "gin_pending_list_limit", "pages_per_range", "autosummarize", "buffering"}

// SetOptions applies WITH (...) or SET (...).
func SetOptions(index *catalog.Index, list []*pg.Node) {
	for _, n := range list {
		option := n.GetDefElem()
		if !slices.Contains(indexOptions, option.Defname) {
			panic(object.ErrUnknownOption(option.Defname))
		}
		index.Options = object.WithOption(index.Options, option)
	}
}

// Add returns nil if IF NOT EXISTS finds the name taken.
func Add(e *object.Env, table *catalog.Table, n *pg.IndexStmt) *catalog.Index {
	index := &catalog.Index{
		Header:           object.NewHeaderBeside(e, table, n.Idxname),
		Table:            table.OID,
		Unique:           n.Unique,
		NullsNotDistinct: n.NullsNotDistinct,
	}
	if len(n.IndexParams)+len(n.IndexIncludingParams) > maxIndexKeys {
		panic(pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxIndexKeys))
	}
	index.Method = indexMethod(n)
	SetOptions(index, n.Options)
	var names []string
	for i, param := range slices.Concat(n.IndexParams, n.IndexIncludingParams) {
		element := param.GetIndexElem()
		key := indexKey(e, index, table, element, i >= len(n.IndexParams))
		switch {
		case i < len(n.IndexParams):
			index.Keys = append(index.Keys, key)
		case key.Expr != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, "expressions are not supported in included columns"))
		default:
			index.Include = append(index.Include, key.Column)
		}
		name := distinctName(element, names)
		names = append(names, name)
	}
	if n.WhereClause != nil {
		index.Where = pgerr.Must(bind.StoreExpr(e, table, n.WhereClause, bind.IndexPredicate, nil))
	}
	if n.ExcludeOpNames != nil {
		chooseOperators(e, table, index, n.ExcludeOpNames)
	}
	switch {
	case index.Name != "":
	case index.IsExclusion():
		index.Name = object.ChooseName(e, &table.Header, strings.Join(names, "_"), "excl")
	case n.Primary:
		index.Name = object.ChooseName(e, &table.Header, "", "pkey")
	case n.Isconstraint:
		index.Name = object.ChooseName(e, &table.Header, strings.Join(names, "_"), "key")
	default:
		index.Name = object.ChooseName(e, &table.Header, strings.Join(names, "_"), "idx")
	}
	if e.SkipIfExists(index, n.IfNotExists) {
		return nil
	}
	e.Create(index)
	return index
}

// distinctName returns what an element adds to the name of an index that has none: its column's name, numbered if that is taken.
func distinctName(element *pg.IndexElem, names []string) string {
	base := element.Name
	if base == "" {
		base = cmp.Or(syntax.ColumnName(element.Expr), "expr")
	}
	name := base
	for repeat := 1; slices.Contains(names, name); repeat++ {
		name = fmt.Sprint(base, repeat)
	}
	return name
}

func indexKey(e *object.Env, index *catalog.Index, table *catalog.Table, element *pg.IndexElem, included bool) catalog.IndexKey {
	key := catalog.IndexKey{Desc: element.Ordering == pg.SortByDir_SORTBY_DESC}
	switch element.NullsOrdering {
	case pg.SortByNulls_SORTBY_NULLS_FIRST:
		key.NullsFirst = true
	case pg.SortByNulls_SORTBY_NULLS_LAST:
	default:
		key.NullsFirst = key.Desc
	}
	expr, collation := element.Expr, element.Collation
	for expr.GetCollateClause() != nil {
		if collation == nil {
			collation = expr.GetCollateClause().Collname
		}
		expr = expr.GetCollateClause().Arg
	}
	var t types.T
	name := element.Name
	if ref := expr.GetColumnRef(); len(ref.GetFields()) == 1 {
		name = ref.Fields[0].GetString_().GetSval()
	}
	if name == "" {
		key.Expr = pgerr.Must(bind.StoreExpr(e, table, expr, bind.IndexKey, nil))
		bound, _, _, err := bind.TableExpr(e, table, key.Expr)
		t = pgerr.Must(bound, err).Type()
	} else if column := table.ColumnNamed(name); column != nil {
		key.Column, t = column.ID, column.Type
	} else {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name))
	}
	if collation != nil {
		if name != "" {
			expr = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(name)}, -1)
		}
		collateKey(e, &key, table, t, &pg.CollateClause{Arg: expr, Collname: collation, Location: -1})
	} else if t.Collating.Rival != nil {
		panic(pgerr.New(pgerr.IndeterminateCollation, "could not determine which collation to use for index expression").
			Hint("Use the COLLATE clause to set the collation explicitly."))
	}
	if catalog.IsUserCollation(key.Collation) {
		index.Depends = append(index.Depends, catalog.Dependency{On: key.Collation})
	}
	if !included {
		chooseClass(e, index, &key, element, t)
	}
	return key
}

// collateKey applies a COLLATE clause to a key of type t. An index keeps text in the order
// of its bytes, so the clause matters only if it changes which values are equal.
func collateKey(e *object.Env, key *catalog.IndexKey, table *catalog.Table, t types.T, clause *pg.CollateClause) {
	collated := pgerr.Must(bind.Collated(e, t, clause))
	if collated.KeyCollation() == t.KeyCollation() {
		key.Collation = catalog.OID(pgerr.Must(bind.Collation(e, clause.Collname, -1)).OID)
		return
	}
	key.Column = 0
	key.Expr = pgerr.Must(bind.StoreExpr(e, table, &pg.Node{Node: &pg.Node_CollateClause{CollateClause: clause}}, bind.IndexKey, nil))
}

// chooseClass checks that an index method can take a key of type t, and notes the operator class.
func chooseClass(e *object.Env, index *catalog.Index, key *catalog.IndexKey, element *pg.IndexElem, t types.T) {
	method := index.Method
	byOrder := !slices.Contains([]string{"gin", "gist", "spgist"}, method)
	if element.Opclass != nil || !byOrder {
		var name string
		if element.Opclass != nil {
			name = object.Qualify(element.Opclass).Name
		}
		class, extension, err := system.ChooseOperatorClass(e.Scope(), name, method, t)
		key.Class = pgerr.Must(class, err)
		if extension != nil {
			index.Depends = append(index.Depends, catalog.Dependency{On: extension.OID})
		}
	}
	if byOrder && method != "brin" && t.Underlying().Incomparable {
		panic(system.ErrNoOperatorClass(t, cmp.Or(method, "btree")))
	}
	for _, option := range element.Opclassopts {
		key.ClassOptions = object.WithOption(key.ClassOptions, option.GetDefElem())
	}
}

func ErrNoAccessMethod(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}
