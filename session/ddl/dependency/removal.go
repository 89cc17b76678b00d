package dependency

import (
	"context"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Removal is all that a drop takes away.
type Removal struct {
	ctx       context.Context
	txn       *storage.Txn
	Addresses []Address
	Has       map[Address]bool
	// cascades are the links that need CASCADE.
	cascades []Link
}

// PlanRemoval locks the given addresses and all that go with them.
func PlanRemoval(ctx context.Context, txn *storage.Txn, addresses ...Address) *Removal {
	r := &Removal{ctx: ctx, txn: txn, Has: map[Address]bool{}}
	var links []Link
	for _, at := range addresses {
		links = r.add(at, links)
	}
	r.cascade(links)
	r.cascades = slices.DeleteFunc(r.cascades, func(l Link) bool {
		o := txn.Catalog().Object(l.Dependent.OID)
		return o == nil || l.Dependent.Column != 0 && r.Has[Address{OID: l.Dependent.OID}] || r.Has[Address{OID: object.ParentOf(o)}]
	})
	return r
}

func (r *Removal) covers(at Address) bool {
	return r.Has[at] || r.Has[Address{OID: at.OID}] || r.Has[Address{OID: at.OID, Column: at.Column}]
}

// cascade follows the links that lead to addresses which do not go anyway.
func (r *Removal) cascade(links []Link) {
	for _, l := range links {
		if !r.covers(l.Dependent) {
			r.cascades = append(r.cascades, l)
			r.cascade(r.add(l.Dependent, nil))
		}
	}
}

// add takes in an address and those that go with it, and appends the links to all that need them.
func (r *Removal) add(at Address, links []Link) []Link {
	if r.covers(at) {
		return links
	}
	if o := r.txn.Catalog().Object(at.OID); o != nil {
		// A table's writers must not see its indexes and constraints change.
		tables := []catalog.OID{object.ParentOf(o)}
		if key, ok := o.(*catalog.Constraint); ok {
			tables = append(tables, key.RefTable)
		}
		if table, ok := o.(*catalog.Table); ok {
			tables = append(tables, table.PartitionOf)
		}
		for _, oid := range append(tables, at.OID) {
			if oid != 0 {
				pgerr.Check(r.txn.LockTable(r.ctx, oid, storage.AccessExclusive, storage.Wait))
			}
		}
	}
	r.Has[at] = true
	r.Addresses = append(r.Addresses, at)
	own := DependentsOf(r.txn.Catalog(), at)
	links = append(links, own...)
	for _, l := range own {
		if l.auto {
			links = r.add(l.Dependent, links)
		}
	}
	return links
}

// DropObjects drops the whole objects, dependents first. Columns and defaults are the caller's.
func (r *Removal) DropObjects() {
	for _, at := range slices.Backward(r.Addresses) {
		if at.Column == 0 && r.txn.Catalog().Object(at.OID) != nil {
			pgerr.Check(r.txn.Drop(r.ctx, at.OID))
		}
	}
}

// Purge drops a temporary schema or a database with all that is in it, and asks nobody.
func Purge(ctx context.Context, txn *storage.Txn, o catalog.Object) {
	r := PlanRemoval(ctx, txn, Address{OID: o.Head().OID})
	for _, at := range r.Addresses {
		if table := txn.Catalog().Table(at.OID); at.IsDefault && !r.Has[Address{OID: at.OID}] {
			table = catalog.Clone(table)
			table.Column(at.Column).Default = nil
			pgerr.Check(txn.Put(ctx, table))
		}
	}
	r.DropObjects()
}

// MaxReported bounds the objects that one message lists.
const MaxReported = 100

// ReportCascades tells what goes besides the named addresses, or refuses if cascade does not allow it.
func ReportCascades(e *object.Env, r *Removal, cascade bool, named []Address) {
	var lines []string
	for _, l := range r.cascades[:min(len(r.cascades), MaxReported)] {
		if cascade {
			lines = append(lines, "drop cascades to "+Describe(e, l.Dependent))
		} else {
			lines = append(lines, Describe(e, l.Dependent)+" depends on "+Describe(e, l.Needed))
		}
	}
	switch detail := strings.Join(lines, "\n"); {
	case lines == nil:
	case !cascade:
		err := pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
		if len(named) == 1 {
			err.Message = "cannot drop " + Describe(e, named[0]) + " because other objects depend on it"
		}
		panic(err.Detail("%s", detail).Hint("Use DROP ... CASCADE to drop the dependent objects too."))
	case len(lines) == 1:
		e.Notice(pgerr.SuccessfulCompletion, "%s", detail)
	default:
		e.Notify("NOTICE", pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", len(r.cascades)).Detail("%s", detail))
	}
}
