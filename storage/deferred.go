package storage

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// deferredChecks is the checks of constraints that wait for the commit, and what
// SET CONSTRAINTS has said. Both are stamped, so that savepoints undo them.
type deferredChecks struct {
	checks   []deferredCheck
	settings []deferralSetting
}

type deferredCheck struct {
	constraint    *catalog.Constraint
	run           func(context.Context) error
	added, passed uint64
}

type deferralSetting struct {
	constraints []catalog.OID // nil is all
	deferred    bool
	stamp       uint64
}

func (d *deferredChecks) undoAfter(stamp uint64) {
	d.settings = slices.DeleteFunc(d.settings, func(s deferralSetting) bool { return s.stamp > stamp })
	d.checks = slices.DeleteFunc(d.checks, func(c deferredCheck) bool { return c.added > stamp })
	for i := range d.checks {
		if d.checks[i].passed > stamp {
			d.checks[i].passed = future
		}
	}
}

func (d *deferredChecks) defers(c *catalog.Constraint) bool {
	for _, s := range slices.Backward(d.settings) {
		if s.constraints == nil || slices.Contains(s.constraints, c.OID) {
			return c.Deferrable && s.deferred
		}
	}
	return c.Deferred
}

// Defer keeps a check for later and reports true, if its constraint is deferred now.
func (t *Txn) Defer(c *catalog.Constraint, check func(context.Context) error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c == nil || !t.deferred.defers(c) {
		return false
	}
	t.deferred.checks = append(t.deferred.checks, deferredCheck{c, check, t.stamp.Load(), future})
	return true
}

// HasDeferredChecks reports whether a check that reads the table is waiting. DDL
// on the table must then fail, since the check knows the table as it was.
func (t *Txn) HasDeferredChecks(table catalog.OID) bool {
	return slices.ContainsFunc(t.deferred.checks, func(c deferredCheck) bool {
		return c.passed == future && (c.constraint.Table == table || c.constraint.RefTable == table)
	})
}

// SetConstraints defers the given constraints, or all if there are none, or else
// makes them immediate and runs their waiting checks.
func (t *Txn) SetConstraints(ctx context.Context, constraints []catalog.OID, deferred bool) error {
	d, stamp := &t.deferred, t.stamp.Load()
	d.settings = append(d.settings, deferralSetting{constraints, deferred, stamp})
	for i := range d.checks {
		c := &d.checks[i]
		if c.passed != future || d.defers(c.constraint) || t.Catalog().Object(c.constraint.OID) == nil {
			continue
		}
		if err := c.run(ctx); err != nil {
			return err
		}
		c.passed = stamp
	}
	return nil
}
