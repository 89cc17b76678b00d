package object

import (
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

// Validate checks a table's rows against a rule, or against NOT NULL if that is zero.
func Validate(e *Env, table, rule catalog.OID) {
	target := pgerr.Must(bind.Target(e, e.Catalog().Table(table)))
	pgerr.Check(modify.Validate(e.EvalContext(), e.Txn, target, rule))
}
