package constraints

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Add adds checks, then keys, then the foreign keys that may refer to them.
func Add(e *object.Env, table catalog.OID, list []*pg.Constraint, hasRows bool) {
	order := []pg.ConstrType{
		pg.ConstrType_CONSTR_CHECK, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_EXCLUSION, pg.ConstrType_CONSTR_FOREIGN,
	}
	list = object.SortedBy(list, func(c *pg.Constraint) int { return slices.Index(order, c.Contype) })
	for i, n := range list {
		t := e.Catalog().Table(table)
		c := &catalog.Constraint{
			Header:     object.NewHeaderBeside(e, t, n.Conname),
			Table:      table,
			Deferrable: n.Deferrable,
			Deferred:   n.Initdeferred,
			NotValid:   n.SkipValidation && hasRows,
		}
		switch n.Contype {
		case pg.ConstrType_CONSTR_CHECK:
			defineCheck(e, t, c, n)
		case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
			if slices.ContainsFunc(list[:i], func(earlier *pg.Constraint) bool { return repeatsKey(n, earlier) }) {
				continue
			}
			defineKey(e, t, c, n)
		case pg.ConstrType_CONSTR_FOREIGN:
			defineForeignKey(e, t, c, n)
		default:
			defineExclusion(e, t, c, n)
		}
		if inherit.Repeats(e, c) {
			e.Notice(pgerr.SuccessfulCompletion, `merging constraint "%s" with inherited definition`, c.Name)
			continue
		}
		e.Create(c)
		if spread(e, t, c) && hasRows {
			e.ValidateConstraint(c)
		}
	}
}

// spread gives a new constraint to a table's partitions. It reports false if ONLY has left a key for ALTER INDEX to complete.
func spread(e *object.Env, table *catalog.Table, c *catalog.Constraint) bool {
	switch {
	case !e.Only || !table.IsPartitioned() || table.Partitioning.Classic:
		inherit.Spread(e, c)
	case c.Type == catalog.Check:
		e.RefuseOnly(table, "constraint must be added to child tables too")
	case c.Type == catalog.ForeignKey:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot use ONLY for foreign key on partitioned table "%s" referencing relation "%s"`,
			table.Name, e.Catalog().Table(c.RefTable).Name))
	default:
		inherit.MarkIfIncomplete(e, catalog.Get[*catalog.Index](e.Catalog(), c.Index))
		if c.Type == catalog.PrimaryKey {
			object.Validate(e, table.OID, 0)
		}
		return false
	}
	return true
}

// repeatsKey reports whether a nameless UNIQUE says nothing that an earlier key does not.
func repeatsKey(n, earlier *pg.Constraint) bool {
	isNameless := n.Contype == pg.ConstrType_CONSTR_UNIQUE && n.Conname == ""
	sameColumns := n.Keys != nil && slices.Equal(parse.Strings(n.Keys), parse.Strings(earlier.Keys))
	return isNameless && sameColumns && n.NullsNotDistinct == earlier.NullsNotDistinct && n.Deferrable == earlier.Deferrable
}

func defineCheck(e *object.Env, table *catalog.Table, c *catalog.Constraint, n *pg.Constraint) {
	if n.IsNoInherit && table.IsPartitioned() {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot add NO INHERIT constraint to partitioned table "%s"`, table.Name))
	}
	c.Type, c.Check = catalog.Check, pgerr.Must(bind.StoreExpr(e, table, n.RawExpr, bind.Check, nil))
	c.Columns = dependency.ColumnsRead(c.Check, table.OID)
	var detail string
	if len(c.Columns) == 1 {
		detail = table.Column(c.Columns[0]).Name
	}
	c.Name = cmp.Or(c.Name, object.ChooseName(e, &table.Header, detail, "check"))
}

func defineKey(e *object.Env, table *catalog.Table, c *catalog.Constraint, n *pg.Constraint) {
	what := "unique"
	c.Type = catalog.Unique
	if n.Contype == pg.ConstrType_CONSTR_PRIMARY {
		c.Type, what = catalog.PrimaryKey, "primary key"
		if e.PrimaryKey(table.OID) != nil {
			panic(object.ErrSecondPrimaryKey(table))
		}
	}
	elements := func(names []*pg.Node) (list []*pg.Node) {
		for i, name := range parse.Strings(names) {
			if table.ColumnNamed(name) == nil {
				panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" named in key does not exist`, name).At(n.Location))
			}
			if slices.Contains(parse.Strings(names[:i]), name) {
				panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, what).At(n.Location))
			}
			list = append(list, columnElement(name))
		}
		return list
	}
	var index *catalog.Index
	if n.Indexname != "" {
		index = adoptIndex(e, table, n)
	} else {
		index = indexes.Add(e, table, &pg.IndexStmt{
			Idxname: n.Conname, IndexParams: elements(n.Keys), IndexIncludingParams: elements(n.Including),
			Unique: true, NullsNotDistinct: n.NullsNotDistinct, Primary: c.Type == catalog.PrimaryKey, Isconstraint: true, Options: n.Options,
		})
	}
	c.Name, c.Index, c.Columns = index.Name, index.OID, keyColumns(index)
	if c.Type == catalog.PrimaryKey {
		inherit.RequireValues(e, table, c.Columns)
	}
}

// keyColumns returns the columns that an index makes unique in the whole table, or nil.
func keyColumns(index *catalog.Index) (columns []catalog.ColumnID) {
	if !index.Unique || len(catalog.Exprs(index)) > 0 {
		return nil
	}
	for _, key := range index.Keys {
		columns = append(columns, key.Column)
	}
	return columns
}

// adoptIndex is USING INDEX.
func adoptIndex(e *object.Env, table *catalog.Table, n *pg.Constraint) *catalog.Index {
	index, _ := e.Catalog().Relation(table.Schema, n.Indexname).(*catalog.Index)
	switch {
	case table.IsPartitioned():
		panic(pgerr.New(pgerr.FeatureNotSupported, "ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables"))
	case index == nil || index.Table != table.OID:
		panic(pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, n.Indexname).At(n.Location))
	case e.KeyOf(index) != nil:
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, index.Name).At(n.Location))
	case keyColumns(index) == nil:
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a unique index`, index.Name).
			Detail("Cannot create a primary key or unique constraint using such an index.").At(n.Location))
	case n.Conname != "" && n.Conname != index.Name:
		e.Notice(pgerr.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, n.Conname)
		index = catalog.Clone(index)
		object.Rename(e, index, n.Conname)
	}
	return index
}

// SetTiming runs SET CONSTRAINTS.
func SetTiming(e *object.Env, n *pg.ConstraintsSetStmt) {
	var chosen []catalog.OID
	for _, node := range n.Constraints {
		name, before := bind.NameOf(node.GetRangeVar()), len(chosen)
		for _, schema := range pgerr.Must(e.Scope().SchemasFor(name)) {
			for _, c := range catalog.Dependents[*catalog.Constraint](e.Catalog(), schema.OID) {
				if c.Name == name.Name {
					chosen = append(chosen, c.OID)
					for _, own := range catalog.Descendants(e.Catalog(), c) {
						chosen = append(chosen, own.OID)
					}
					if !c.Deferrable && n.Deferred {
						panic(pgerr.New(pgerr.WrongObjectType, `constraint "%s" is not deferrable`, c.Name))
					}
				}
			}
			if len(chosen) > before {
				break
			}
		}
		if len(chosen) == before {
			panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" does not exist`, name.Name))
		}
	}
	pgerr.Check(e.SetConstraints(chosen, n.Deferred))
}
