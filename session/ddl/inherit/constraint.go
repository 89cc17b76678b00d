package inherit

import (
	"slices"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func copyConstraint(e *object.Env, c *catalog.Constraint, table *catalog.Table) *catalog.Constraint {
	own, columns := newCopy(e, c, table)
	own.Table = table.OID
	own.Columns = columns.All(own.Columns)
	switch c.Type {
	case catalog.Check:
	case catalog.ForeignKey:
		e.LockObject(c.RefTable, storage.ShareRowExclusive)
		if e.ConstraintNamed(table.OID, c.Name) != nil {
			own.Name = object.ChooseName(e, &table.Header, "", "fkey")
		}
	default:
		label := "key"
		switch c.Type {
		case catalog.PrimaryKey:
			label = "pkey"
			prepareForPrimaryKey(e, table, own.Columns)
		case catalog.Exclusion:
			label = "excl"
		}
		index := copyIndex(e, catalog.Get[*catalog.Index](e.Catalog(), c.Index), table, label)
		own.Name, own.Index = index.Name, index.OID
	}
	e.Create(own)
	return own
}

// prepareForPrimaryKey readies a table for one.
func prepareForPrimaryKey(e *object.Env, table *catalog.Table, columns []catalog.ColumnID) {
	if e.PrimaryKey(table.OID) != nil {
		panic(object.ErrSecondPrimaryKey(table))
	}
	RequireValues(e, table, columns)
}

// RequireValues makes some of a table's columns NOT NULL, there and in its partitions.
func RequireValues(e *object.Env, table *catalog.Table, columns []catalog.ColumnID) {
	for _, each := range e.Tree(e.Catalog().Table(table.OID)) {
		own := catalog.MapColumns(table, each).All(columns)
		allowsNull := slices.ContainsFunc(own, func(id catalog.ColumnID) bool { return !each.Column(id).NotNull })
		if !allowsNull || each.TableKind == catalog.ForeignTable {
			continue
		}
		each = catalog.Clone(each)
		for _, id := range own {
			each.Column(id).NotNull = true
		}
		e.Put(each)
	}
}

// matchingConstraint returns one of a table's that can be the partition of the given one, or nil. A check must have its name.
func matchingConstraint(e *object.Env, c *catalog.Constraint, table *catalog.Table) *catalog.Constraint {
	for _, own := range e.ConstraintsOn(table.OID) {
		isCandidate := own.PartitionOf == 0 && own.Type == c.Type && (c.Type != catalog.Check || own.Name == c.Name)
		if !isCandidate {
			continue
		}
		isAsValid := (c.NotValid || !own.NotValid) && !hasIncompleteIndex(e, own)
		if isAsValid && definition(e, own) == definition(e, c) {
			return own
		}
	}
	return nil
}

func hasIncompleteIndex(e *object.Env, c *catalog.Constraint) bool {
	index := catalog.Get[*catalog.Index](e.Catalog(), c.Index)
	return c.Type != catalog.ForeignKey && index != nil && index.Incomplete
}

// definition is the same for constraints that say the same of columns with the same names.
func definition(e *object.Env, c *catalog.Constraint) string {
	valid := *c
	valid.NotValid = false
	return pgerr.Must(system.ConstraintDefinition(e, &valid, false))
}

func adoptConstraint(e *object.Env, own, c *catalog.Constraint) {
	adopt(e, own, c.OID)
	if c.Type != catalog.Check && c.Type != catalog.ForeignKey {
		adopt(e, e.Catalog().Object(own.Index), c.Index)
	}
}

// RequireChecks fails unless a table has all the checks of one that it is to be attached to.
func RequireChecks(e *object.Env, parent, table *catalog.Table) {
	for _, c := range e.ConstraintsOn(parent.OID) {
		switch own := e.ConstraintNamed(table.OID, c.Name); {
		case c.Type != catalog.Check || table.TableKind == catalog.ForeignTable:
		case own == nil || own.Type != catalog.Check:
			panic(pgerr.New(pgerr.DatatypeMismatch, `child table is missing constraint "%s"`, c.Name))
		case definition(e, own) != definition(e, c):
			panic(pgerr.New(pgerr.DatatypeMismatch, `child table "%s" has different definition for check constraint "%s"`, table.Name, c.Name))
		case own.NotValid && !c.NotValid:
			panic(pgerr.New(pgerr.InvalidObjectDefinition, `constraint "%s" conflicts with NOT VALID constraint on child table "%s"`, c.Name, table.Name))
		}
	}
}

// Repeats reports whether a partition's new check is one that it has inherited, which then stands for both.
func Repeats(e *object.Env, c *catalog.Constraint) bool {
	inherited := e.ConstraintNamed(c.Table, c.Name)
	return c.Type == catalog.Check && inherited != nil && inherited.PartitionOf != 0 && definition(e, inherited) == definition(e, c)
}

// Validate checks a table's rows against the copies that FromParent has made for it.
func Validate(e *object.Env, table *catalog.Table, copies []catalog.Object) {
	for _, rule := range copies {
		switch rule := rule.(type) {
		case *catalog.Index:
			if rule.IsSorted() {
				object.Validate(e, table.OID, rule.OID)
			}
		case *catalog.Constraint:
			e.ValidateConstraint(rule)
		}
	}
	for _, index := range catalog.IndexesOf(e.Catalog(), table.OID) {
		isNew := func(rule catalog.Object) bool {
			key := e.KeyOf(index)
			return rule.Head().OID == index.OID || key != nil && rule.Head().OID == key.OID
		}
		if index.PartitionOf != 0 && !slices.ContainsFunc(copies, isNew) {
			ValidateAcross(e, index)
		}
	}
}
