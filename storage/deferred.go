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
	run        func(context.Context) error
	// passed is table.Future while the check waits.
	added, passed uint64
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

// Defer keeps a check for later and reports true, if its constraint is deferred now.
func (t *Txn) Defer(c *catalog.Constraint, check func(context.Context) error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c == nil || !t.deferred.defers(c) {
		return false
	}
	t.deferred.checks = append(t.deferred.checks, deferredCheck{constraint: c, run: check, added: t.seq.Load(), passed: table.Future})
	return true
}

// HasDeferredWork reports whether any check still waits for the commit.
func (t *Txn) HasDeferredWork() bool {
	return slices.ContainsFunc(t.deferred.checks, func(c deferredCheck) bool {
		return c.passed == table.Future && t.Catalog().Object(c.constraint.OID) != nil
	})
}

// HasDeferredChecks reports whether a check that reads the table is waiting. DDL
// on the table must then fail, since the check knows the table as it was.
func (t *Txn) HasDeferredChecks(oid catalog.OID) bool {
	return slices.ContainsFunc(t.deferred.checks, func(c deferredCheck) bool {
		return c.passed == table.Future && (c.constraint.Table == oid || c.constraint.RefTable == oid)
	})
}

func (t *Txn) runDeferredChecks(ctx context.Context) error { return t.SetConstraints(ctx, nil, false) }

// SetConstraints defers the given constraints, or all if there are none, or else
// makes them immediate and runs their waiting checks.
func (t *Txn) SetConstraints(ctx context.Context, constraints []catalog.OID, deferred bool) error {
	d := &t.deferred
	seq := t.seq.Load()
	d.settings = append(d.settings, deferralSetting{constraints: constraints, deferred: deferred, seq: seq})
	for i := range d.checks {
		c := &d.checks[i]
		if c.passed != table.Future || d.defers(c.constraint) || t.Catalog().Object(c.constraint.OID) == nil {
			continue
		}
		if err := c.run(ctx); err != nil {
			return err
		}
		c.passed = seq
	}
	return nil
}
