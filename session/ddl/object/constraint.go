package object

import (
	"slices"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// ConstraintNamed returns one of a table's constraints, or nil.
func (e *Env) ConstraintNamed(table catalog.OID, name string) *catalog.Constraint {
	c, _ := e.Catalog().Lookup(catalog.Name{Namespace: catalog.Constraints, Scope: table, Name: name}).(*catalog.Constraint)
	return c
}

// RequireConstraint returns a clone of one of a table's constraints, to edit.
func (e *Env) RequireConstraint(table catalog.Object, name string) *catalog.Constraint {
	c := e.ConstraintNamed(table.Head().OID, name)
	if c == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, table.Head().Name))
	}
	return catalog.Clone(c)
}

// KeyOf returns the primary key or unique constraint that an index enforces, or nil.
func (e *Env) KeyOf(index *catalog.Index) *catalog.Constraint {
	for _, c := range catalog.Dependents[*catalog.Constraint](e.Catalog(), index.OID) {
		if c.Type != catalog.ForeignKey {
			return c
		}
	}
	return nil
}

// ConstraintsOn returns a table's own constraints.
func (e *Env) ConstraintsOn(table catalog.OID) []*catalog.Constraint {
	// Its dependents include the foreign keys that refer to it.
	all := catalog.Dependents[*catalog.Constraint](e.Catalog(), table)
	return slices.DeleteFunc(all, func(c *catalog.Constraint) bool { return c.Table != table })
}

// PrimaryKey returns a table's primary key, or nil.
func (e *Env) PrimaryKey(table catalog.OID) *catalog.Constraint {
	for _, c := range e.ConstraintsOn(table) {
		if c.Type == catalog.PrimaryKey {
			return c
		}
	}
	return nil
}

func ErrSecondPrimaryKey(table *catalog.Table) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name)
}

// Validate checks a table's rows against a rule, or against NOT NULL if that is zero. A partitioned
// table's rows are checked in each partition, against its copy of the rule.
func Validate(e *Env, oid, rule catalog.OID) {
	switch table := e.Catalog().Table(oid); {
	case table.HasStorage():
		pgerr.Check(modify.Validate(e.EvalContext(), e.Txn, pgerr.Must(bind.Target(e, table)), rule))
	case rule == 0:
		for _, partition := range catalog.Partitions[*catalog.Table](e.Catalog(), oid) {
			Validate(e, partition.OID, 0)
		}
	default:
		for _, own := range catalog.Partitions[catalog.Object](e.Catalog(), rule) {
			Validate(e, ParentOf(own), own.Head().OID)
		}
	}
}

// ValidateConstraint is Validate for all that a constraint says, unless it is NOT VALID.
func (e *Env) ValidateConstraint(c *catalog.Constraint) {
	switch {
	case c.NotValid:
	case c.Type == catalog.Check || c.Type == catalog.ForeignKey:
		Validate(e, c.Table, c.OID)
	default:
		Validate(e, c.Table, c.Index)
	}
	if c.Type == catalog.PrimaryKey {
		Validate(e, c.Table, 0)
	}
}
