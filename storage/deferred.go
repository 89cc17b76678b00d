package storage

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/table"
)

// deferredChecks is the checks of constraints that wait for the commit, and what
// SET CONSTRAINTS has said. Both have sequence numbers, so that savepoints undo them.
type deferredChecks struct {
	checks   []deferredCheck
	settings []deferralSetting
}

type deferredCheck struct {
	constraint *catalog.Constraint
	work       *deferredWork
	// passed is table.Future while the check waits.
	added, passed uint64
}

// deferredWork is shared by neighbouring checks that are made in one pass, if they fall due together.
type deferredWork struct {
	run func(ctx context.Context, due []catalog.OID) error
}

type deferralSetting struct {
	constraints []catalog.OID // nil is all
	deferred    bool
	seq         uint64
}

func (d *deferredChecks) undoAfter(seq uint64) {
	d.settings = slices.DeleteFunc(d.settings, func(s deferralSetting) bool { return s.seq > seq })
	d.checks = slices.DeleteFunc(d.checks, func(c deferredCheck) bool { return c.added > seq })
	for i := range d.checks {
		if d.checks[i].passed > seq {
			d.checks[i].passed = table.Future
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

// IsDeferred reports whether a constraint's checks wait for the commit now.
func (t *Txn) IsDeferred(c *catalog.Constraint) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.deferred.defers(c)
}

// Defer keeps a check for later and reports true, if its constraint is deferred now.
func (t *Txn) Defer(c *catalog.Constraint, check func(context.Context) error) bool {
	if c == nil || !t.IsDeferred(c) {
		return false
	}
	t.DeferTogether([]*catalog.Constraint{c}, func(ctx context.Context, _ []catalog.OID) error { return check(ctx) })
	return true
}

// DeferTogether keeps the work of some deferred constraints for later. Each call of run is for those that have fallen due.
func (t *Txn) DeferTogether(constraints []*catalog.Constraint, run func(ctx context.Context, due []catalog.OID) error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	work := &deferredWork{run}
	for _, c := range constraints {
		t.deferred.checks = append(t.deferred.checks, deferredCheck{constraint: c, work: work, added: t.seq.Load(), passed: table.Future})
	}
}

// HasDeferredChecks reports whether a check that reads the table is waiting. DDL
// on the table must then fail, since the check knows the table as it was.
func (t *Txn) HasDeferredChecks(oid catalog.OID) bool {
	return slices.ContainsFunc(t.deferred.checks, func(c deferredCheck) bool {
		return c.passed == table.Future && (c.constraint.Table == oid || c.constraint.RefTable == oid)
	})
}

// RunDeferred runs every waiting check, and those that they defer in turn.
func (t *Txn) RunDeferred(ctx context.Context) error {
	return t.runChecks(ctx, func(*catalog.Constraint) bool { return true })
}

// SetConstraints defers the given constraints, or all if there are none, or else
// makes them immediate and runs their waiting checks.
func (t *Txn) SetConstraints(ctx context.Context, constraints []catalog.OID, deferred bool) error {
	d := &t.deferred
	d.settings = append(d.settings, deferralSetting{constraints: constraints, deferred: deferred, seq: t.seq.Load()})
	return t.runChecks(ctx, func(c *catalog.Constraint) bool { return !d.defers(c) })
}

// runChecks runs the waiting checks that are due. One may be a trigger, which
// can add others or come here again, so each counts as passed before it runs.
func (t *Txn) runChecks(ctx context.Context, isDue func(*catalog.Constraint) bool) error {
	d := &t.deferred
	for next := 0; next < len(d.checks); {
		work := d.checks[next].work
		var due []catalog.OID
		for ; next < len(d.checks) && d.checks[next].work == work; next++ {
			c := &d.checks[next]
			if c.passed == table.Future && isDue(c.constraint) && t.Catalog().Object(c.constraint.OID) != nil {
				c.passed = t.seq.Load()
				due = append(due, c.constraint.OID)
			}
		}
		if due == nil {
			continue
		}
		if err := work.run(ctx, due); err != nil {
			return err
		}
	}
	return nil
}
