package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// validate checks a table's rows against a rule, or against NOT NULL if that is zero.
func (e *Env) validate(table, rule catalog.OID) {
	target := must(bind.Target(e, e.catalog().Table(table)))
	check(modify.Validate(e.evalContext(), e.Txn, target, rule))
}

func errSecondPrimaryKey(table *catalog.Table) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name)
}

// constraintsOn returns a table's own constraints.
func (e *Env) constraintsOn(table catalog.OID) []*catalog.Constraint {
	return slices.DeleteFunc(catalog.Dependents[*catalog.Constraint](e.catalog(), table), func(c *catalog.Constraint) bool { return c.Table != table })
}

func (e *Env) primaryKey(table catalog.OID) *catalog.Constraint {
	for _, c := range e.constraintsOn(table) {
		if c.Type == catalog.PrimaryKey {
			return c
		}
	}
	return nil
}

// addConstraints adds checks, then keys, then the foreign keys that may refer to them.
func (e *Env) addConstraints(table catalog.OID, list []*pg.Constraint, hasRows bool) {
	order := []pg.ConstrType{pg.ConstrType_CONSTR_CHECK, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_FOREIGN}
	list = sortedBy(list, func(c *pg.Constraint) int { return slices.Index(order, c.Contype) })
	for i, n := range list {
		t := e.catalog().Table(table)
		c := &catalog.Constraint{
			Header: e.beside(t, n.Conname), Table: table, Deferrable: n.Deferrable, Deferred: n.Initdeferred, NotValid: n.SkipValidation && hasRows,
		}
		rule := c.OID
		switch n.Contype {
		case pg.ConstrType_CONSTR_CHECK:
			e.defineCheck(t, c, n)
		case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
			if slices.ContainsFunc(list[:i], func(earlier *pg.Constraint) bool { return repeatsKey(n, earlier) }) {
				continue
			}
			e.defineKey(t, c, n)
			rule = c.Index
		case pg.ConstrType_CONSTR_FOREIGN:
			e.defineForeignKey(t, c, n)
		default:
			panic(pgerr.Unsupported("an exclusion constraint").At(n.Location))
		}
		e.create(c)
		if hasRows && !c.NotValid {
			e.validate(table, rule)
		}
		if hasRows && c.Type == catalog.PrimaryKey {
			e.validate(table, 0)
		}
	}
}

// repeatsKey reports whether a nameless UNIQUE says nothing that an earlier key does not.
func repeatsKey(n, earlier *pg.Constraint) bool {
	return n.Contype == pg.ConstrType_CONSTR_UNIQUE && n.Conname == "" && n.Keys != nil && slices.Equal(parse.Strings(n.Keys), parse.Strings(earlier.Keys)) &&
		n.NullsNotDistinct == earlier.NullsNotDistinct && n.Deferrable == earlier.Deferrable
}

func (e *Env) defineCheck(table *catalog.Table, c *catalog.Constraint, n *pg.Constraint) {
	c.Type, c.Check = catalog.Check, must(bind.StoreExpr(e, table, n.RawExpr, bind.Check, nil))
	c.Columns = columnsRead(c.Check, table.OID)
	var detail string
	if len(c.Columns) == 1 {
		detail = table.Column(c.Columns[0]).Name
	}
	c.Name = cmp.Or(c.Name, e.chooseName(&table.Header, detail, "check"))
}

func (e *Env) defineKey(table *catalog.Table, c *catalog.Constraint, n *pg.Constraint) {
	what := "unique"
	c.Type = catalog.Unique
	if n.Contype == pg.ConstrType_CONSTR_PRIMARY {
		c.Type, what = catalog.PrimaryKey, "primary key"
		if e.primaryKey(table.OID) != nil {
			panic(errSecondPrimaryKey(table))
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
			list = append(list, &pg.Node{Node: &pg.Node_IndexElem{IndexElem: &pg.IndexElem{Name: name}}})
		}
		return list
	}
	var index *catalog.Index
	if n.Indexname != "" {
		index = e.adoptIndex(table, n)
	} else {
		index = e.addIndex(table, &pg.IndexStmt{
			Idxname: n.Conname, IndexParams: elements(n.Keys), IndexIncludingParams: elements(n.Including),
			Unique: true, NullsNotDistinct: n.NullsNotDistinct, Primary: c.Type == catalog.PrimaryKey, Isconstraint: true, Options: n.Options,
		})
	}
	c.Name, c.Index, c.Columns = index.Name, index.OID, keyColumns(index)
	if c.Type == catalog.PrimaryKey {
		table = catalog.Clone(table)
		for _, id := range c.Columns {
			table.Column(id).NotNull = true
		}
		e.put(table)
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
func (e *Env) adoptIndex(table *catalog.Table, n *pg.Constraint) *catalog.Index {
	index, _ := e.catalog().Relation(table.Schema, n.Indexname).(*catalog.Index)
	switch {
	case index == nil || index.Table != table.OID:
		panic(pgerr.New(pgerr.UndefinedObject, `index "%s" does not exist`, n.Indexname).At(n.Location))
	case e.keyOf(index) != nil:
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, index.Name).At(n.Location))
	case keyColumns(index) == nil:
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a unique index`, index.Name).
			Detail("Cannot create a primary key or unique constraint using such an index.").At(n.Location))
	case n.Conname != "" && n.Conname != index.Name:
		e.notice(pgerr.SuccessfulCompletion, `ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, n.Conname)
		index = catalog.Clone(index)
		e.renameTo(index, n.Conname)
	}
	return index
}

func (e *Env) requireConstraint(table catalog.Object, name string) *catalog.Constraint {
	c := e.constraintNamed(table.Head().OID, name)
	if c == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, table.Head().Name))
	}
	return catalog.Clone(c)
}

func (e *Env) setConstraints(n *pg.ConstraintsSetStmt) {
	var chosen []catalog.OID
	for _, node := range n.Constraints {
		name, before := bind.NameOf(node.GetRangeVar()), len(chosen)
		for _, schema := range must(e.Scope().SchemasFor(name)) {
			for _, c := range catalog.Dependents[*catalog.Constraint](e.catalog(), schema.OID) {
				if c.Name == name.Name {
					chosen = append(chosen, c.OID)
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
	check(e.Txn.SetConstraints(e.Ctx, chosen, n.Deferred))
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
