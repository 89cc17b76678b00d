package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

const maxIndexKeys = 32

func errNoOperatorClass(t types.T, method string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t.Plain(), method).
		Hint("You must specify an operator class for the index or define a default operator class for the data type.")
}

func (e *Env) createIndex(n *pg.IndexStmt) {
	o := e.open(relation(n.Relation), storage.Share, e.mustOwn)
	table, ok := o.(*catalog.Table)
	if !ok {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot create index on relation "%s"`, o.Head().Name).Detail("%s", notFor(o.Kind())))
	}
	if index := e.addIndex(table, n); index != nil && index.Unique {
		e.validate(table.OID, index.OID)
	}
}

// indexMethod returns an index's access method, or "" for btree.
func indexMethod(n *pg.IndexStmt) string {
	switch method := n.AccessMethod; {
	case method == "" || method == "btree":
		return ""
	case method == "gist" || method == "spgist":
		panic(pgerr.Unsupported("an index USING %s", method))
	case !slices.Contains([]string{"hash", "brin", "bitmap", "gin"}, method):
		panic(errNoAccessMethod(method))
	case n.Unique:
		panic(pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support unique indexes`, method))
	}
	return n.AccessMethod
}

// indexOptions tune PostgreSQL's indexes. They are kept for dumps.
var indexOptions = []string{"fillfactor", "deduplicate_items", "fastupdate", "gin_pending_list_limit", "pages_per_range", "autosummarize"}

func setIndexOptions(index *catalog.Index, list []*pg.Node) {
	for _, n := range list {
		option := n.GetDefElem()
		if !slices.Contains(indexOptions, option.Defname) {
			panic(errUnknownOption(option.Defname))
		}
		index.Options = withOption(index.Options, option)
	}
}

// addIndex returns nil if IF NOT EXISTS finds the name taken.
func (e *Env) addIndex(table *catalog.Table, n *pg.IndexStmt) *catalog.Index {
	index := &catalog.Index{Header: e.beside(table, n.Idxname), Table: table.OID, Unique: n.Unique, NullsNotDistinct: n.NullsNotDistinct}
	if len(n.IndexParams)+len(n.IndexIncludingParams) > maxIndexKeys {
		panic(pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxIndexKeys))
	}
	index.Method = indexMethod(n)
	setIndexOptions(index, n.Options)
	var names []string
	for i, param := range slices.Concat(n.IndexParams, n.IndexIncludingParams) {
		element := param.GetIndexElem()
		switch key := e.indexKey(table, element, index.Method); {
		case i < len(n.IndexParams):
			index.Keys = append(index.Keys, key)
		case key.Expr != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, "expressions are not supported in included columns"))
		default:
			index.Include = append(index.Include, key.Column)
		}
		base := element.Name
		if base == "" {
			base = cmp.Or(syntax.ColumnName(element.Expr), "expr")
		}
		name := base
		for repeat := 1; slices.Contains(names, name); repeat++ {
			name = fmt.Sprint(base, repeat)
		}
		names = append(names, name)
	}
	if n.WhereClause != nil {
		index.Where = must(bind.StoreExpr(e, table, n.WhereClause, bind.IndexPredicate, nil))
	}
	switch {
	case index.Name != "":
	case n.Primary:
		index.Name = e.chooseName(&table.Header, "", "pkey")
	case n.Isconstraint:
		index.Name = e.chooseName(&table.Header, strings.Join(names, "_"), "key")
	default:
		index.Name = e.chooseName(&table.Header, strings.Join(names, "_"), "idx")
	}
	if e.exists(index, n.IfNotExists) {
		return nil
	}
	e.create(index)
	return index
}

func (e *Env) indexKey(table *catalog.Table, element *pg.IndexElem, method string) catalog.IndexKey {
	key := catalog.IndexKey{Desc: element.Ordering == pg.SortByDir_SORTBY_DESC}
	key.NullsFirst = element.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Desc && element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
	if element.Collation != nil {
		check(bind.CheckCollation(element.Collation, -1))
	}
	var t types.T
	name := element.Name
	if ref := element.Expr.GetColumnRef(); len(ref.GetFields()) == 1 {
		name = ref.Fields[0].GetString_().GetSval()
	}
	if name == "" {
		key.Expr = must(bind.StoreExpr(e, table, element.Expr, bind.IndexKey, nil))
		bound, _, _, err := bind.TableExpr(e, table, key.Expr)
		t = must(bound, err).Type()
	} else if column := table.ColumnNamed(name); column != nil {
		key.Column, t = column.ID, column.Type
	} else {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name))
	}
	if method == "gin" && !t.IsArray() && !t.Underlying().Is(types.JSONB) {
		panic(pgerr.Unsupported("an index USING gin on type %s", t))
	}
	if t.Underlying().Incomparable {
		panic(errNoOperatorClass(t, "btree"))
	}
	if element.Opclass != nil {
		key.Class = must(system.ChooseOperatorClass(qualified(element.Opclass).Name, method, t))
	}
	return key
}

func (e *Env) requireIndex(table catalog.Object, name string) {
	if index, _ := e.catalog().Relation(table.Head().Schema, name).(*catalog.Index); index == nil || index.Table != table.Head().OID {
		panic(pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, name, table.Head().Name))
	}
}
