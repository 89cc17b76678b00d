// Package inherit gives partitions the rules of their parent: its indexes, constraints and row triggers.
//
// Each partition has a copy of each rule, whose PartitionOf is the parent's. A rule that the
// partition has already, and that says the same, is adopted in place of a copy. A foreign
// table has no rules, so a table with such a partition can have no key and no foreign key.
//
// The caller has locked the parent, and validates the rows once all rules are in the catalog.
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package inherit

import (
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Spread gives a table's new rule to all the partitions that it has.
func Spread(e *object.Env, rule catalog.Object) {
	for _, table := range catalog.Partitions[*catalog.Table](e.Catalog(), object.ParentOf(rule)) {
		give(e, rule, table)
	}
}

// FromParent gives a table that has just become a partition all its parent's rules. It returns the copies that it has made.
func FromParent(e *object.Env, table *catalog.Table) (copies []catalog.Object) {
	for _, rule := range rulesOf(e, table.PartitionOf) {
		if own := give(e, rule, e.Catalog().Table(table.OID)); own != nil {
			copies = append(copies, own)
		}
	}
	return copies
}

// FromSibling gives a new partition the rules, policies and statement triggers that another has of its own.
func FromSibling(e *object.Env, table, sibling *catalog.Table) {
	for _, rule := range rulesOf(e, sibling.OID) {
		if rule.Head().PartitionOf == 0 {
			give(e, rule, e.Catalog().Table(table.OID))
		}
	}
	for _, trigger := range catalog.Dependents[*catalog.Trigger](e.Catalog(), sibling.OID) {
		if trigger.Table == sibling.OID && !trigger.ForEachRow {
			copyTrigger(e, trigger, table)
		}
	}
	for _, policy := range catalog.Dependents[*catalog.Policy](e.Catalog(), sibling.OID) {
		if policy.Table == sibling.OID {
			own, _ := newCopy(e, policy, table)
			own.Table = table.OID
			e.Create(own)
		}
	}
	for _, own := range catalog.Dependents[catalog.Object](e.Catalog(), table.OID) {
		if model := e.Catalog().Object(own.Head().PartitionOf); model != nil && object.ParentOf(model) == sibling.OID {
			adopt(e, own, 0)
		}
	}
}

// rulesOf returns those that a table's partitions take. A key stands for its index, and a trigger for its constraint.
func rulesOf(e *object.Env, table catalog.OID) (rules []catalog.Object) {
	for _, o := range catalog.Dependents[catalog.Object](e.Catalog(), table) {
		isTaken := false
		switch o := o.(type) {
		case *catalog.Index:
			isTaken = e.KeyOf(o) == nil
		case *catalog.Constraint:
			isTaken = o.Type != catalog.TriggerConstraint
		case *catalog.Trigger:
			isTaken = o.ForEachRow
		}
		if isTaken && object.ParentOf(o) == table {
			rules = append(rules, o)
		}
	}
	return rules
}

// give returns the copy that it makes for a table, or nil if it makes none.
func give(e *object.Env, rule catalog.Object, table *catalog.Table) (own catalog.Object) {
	if table.TableKind == catalog.ForeignTable {
		checkForeign(e, rule, table)
		return nil
	}
	e.CheckIdle(table)
	switch rule := rule.(type) {
	case *catalog.Index:
		if index := matchingIndex(e, rule, table); index != nil {
			adopt(e, index, rule.OID)
			return nil
		}
		own = copyIndex(e, rule, table, "idx")
	case *catalog.Constraint:
		if c := matchingConstraint(e, rule, table); c != nil {
			adoptConstraint(e, c, rule)
			return nil
		}
		own = copyConstraint(e, rule, table)
	case *catalog.Trigger:
		own = copyTrigger(e, rule, table)
	}
	Spread(e, own)
	return own
}

func checkForeign(e *object.Env, rule catalog.Object, table *catalog.Table) {
	index, _ := rule.(*catalog.Index)
	constraint, _ := rule.(*catalog.Constraint)
	if index != nil && index.Unique || constraint != nil && constraint.Type != catalog.Check {
		parent := e.Catalog().Table(object.ParentOf(rule))
		panic(pgerr.New(pgerr.WrongObjectType, `%s "%s" of table "%s" cannot hold for external partition "%s"`,
			rule.Kind(), rule.Head().Name, parent.Name, table.Name))
	}
}

// adopt makes a rule the partition of another, or of none if that is zero.
func adopt(e *object.Env, rule catalog.Object, parent catalog.OID) {
	rule = catalog.Clone(rule)
	rule.Head().PartitionOf = parent
	e.Put(rule)
}

// newCopy returns a clone of a rule with the header of a new one on a table, and expressions that read that table.
func newCopy[T catalog.Object](e *object.Env, rule T, table *catalog.Table) (T, catalog.ColumnMap) {
	parent := e.Catalog().Table(object.ParentOf(rule))
	columns := catalog.MapColumns(parent, table)
	own := catalog.Clone(rule)
	header := object.NewHeaderBeside(e, table, rule.Head().Name)
	header.PartitionOf = rule.Head().OID
	for _, d := range rule.Head().Depends {
		if d.On == parent.OID {
			d.On, d.Column = table.OID, columns.Of(d.Column)
		}
		header.Depends = append(header.Depends, d)
	}
	*own.Head() = header
	for _, expr := range catalog.Exprs(own) {
		expr.Transplant(parent, table)
	}
	return own, columns
}

func copyTrigger(e *object.Env, trigger *catalog.Trigger, table *catalog.Table) *catalog.Trigger {
	own, columns := newCopy(e, trigger, table)
	own.Table = table.OID
	own.Columns = columns.All(own.Columns)
	if trigger.Constraint == 0 {
		e.Create(own)
		return own
	}
	constraint, _ := newCopy(e, catalog.Get[*catalog.Constraint](e.Catalog(), trigger.Constraint), table)
	constraint.Table = table.OID
	constraint.Depends[0].On = own.OID
	own.Constraint = constraint.OID
	e.Create(own)
	e.Create(constraint)
	return own
}

// Release makes the rules that a partition has inherited its own. It returns its row triggers, which must go instead.
func Release(e *object.Env, table *catalog.Table) (triggers []catalog.OID) {
	for _, rule := range catalog.Dependents[catalog.Object](e.Catalog(), table.OID) {
		switch {
		case object.ParentOf(rule) != table.OID || rule.Head().PartitionOf == 0:
		case rule.Kind() == catalog.KindTrigger:
			triggers = append(triggers, rule.Head().OID)
		default:
			adopt(e, rule, 0)
		}
	}
	return triggers
}

// Change puts a rule and all its copies with one change.
func Change[T catalog.Object](e *object.Env, rule T, change func(T)) {
	for _, each := range append([]T{rule}, catalog.Descendants(e.Catalog(), rule)...) {
		each = catalog.Clone(each)
		change(each)
		e.Put(each)
	}
}
