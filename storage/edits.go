package storage

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/lock"
)

// objectEdit replaces one version of an object by another; either may be nil.
type objectEdit struct {
	oid           catalog.OID
	before, after catalog.Object
	seq           uint64
}

func (e objectEdit) apply(c *catalog.Catalog) *catalog.Catalog {
	if e.after == nil {
		return c.Without(e.oid)
	}
	return c.With(e.after)
}

// catalogEdits is a transaction's DDL. It is kept as a list, so that it can be
// laid over whatever others commit meanwhile.
type catalogEdits struct {
	list []objectEdit
	// edited is base with the list applied. A nil base means that it is out of date.
	base, edited *catalog.Catalog
}

// over returns a committed catalog with the edits.
func (e *catalogEdits) over(base *catalog.Catalog) *catalog.Catalog {
	if base != e.base {
		e.base = base
		e.edited = base
		for _, edit := range e.list {
			e.edited = edit.apply(e.edited)
		}
	}
	return e.edited
}

func (e *catalogEdits) undoAfter(seq uint64) {
	e.list = slices.DeleteFunc(e.list, func(edit objectEdit) bool { return edit.seq > seq })
	e.base = nil
}

// Catalog returns the newest committed catalog with the transaction's own edits.
func (t *Txn) Catalog() *catalog.Catalog {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.edits.over(t.store.Catalog())
}

// EditedCatalog reports whether the transaction's catalog is its own.
func (t *Txn) EditedCatalog() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.edits.list) > 0
}

// Put adds an object to the transaction's catalog, or replaces the one with its
// OID. If another transaction is taking the same name, it waits for its end.
func (t *Txn) Put(ctx context.Context, o catalog.Object) error {
	switch o := o.(type) {
	case *catalog.Table:
		if o.Storage == 0 && o.HasStorage() {
			o.Storage = o.OID
		}
	case *catalog.Sequence:
		if o.Storage == 0 {
			o.Storage = o.OID
		}
	}
	return t.edit(ctx, o.Head().OID, o)
}

// Drop removes an object from the transaction's catalog. Its dependents must go too.
func (t *Txn) Drop(ctx context.Context, oid catalog.OID) error { return t.edit(ctx, oid, nil) }

func (t *Txn) edit(ctx context.Context, oid catalog.OID, after catalog.Object) error {
	// The edit was made from the catalog that the caller last saw.
	seen := t.edits.edited
	if t.edits.base == nil {
		seen = t.Catalog()
	}
	edit := objectEdit{oid: oid, before: seen.Object(oid), after: after, seq: t.seq.Load()}
	for _, o := range []catalog.Object{edit.before, after} {
		if o == nil {
			continue
		}
		if err := t.locks.Lock(ctx, lock.Resource{Name: catalog.NameOf(o)}, lock.Exclusive, lock.Wait); err != nil {
			return err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	current := t.edits.over(t.store.Catalog())
	if err := edit.check(current); err != nil {
		return err
	}
	t.noteEdit(after)
	t.edits.list = append(t.edits.list, edit)
	t.edits.edited = edit.apply(current)
	return nil
}

var duplicateCodes = map[catalog.Namespace]pgerr.Code{
	catalog.Databases: pgerr.DuplicateDatabase,
	catalog.Schemas:   pgerr.DuplicateSchema,
	catalog.Relations: pgerr.DuplicateTable,
}

// check reports whether the edit still fits the catalog.
func (e objectEdit) check(c *catalog.Catalog) error {
	if c.Object(e.oid) != e.before {
		return concurrentDDL(`Object %d was changed or dropped by another transaction.`, e.oid)
	}
	if e.after == nil {
		return nil
	}
	name := catalog.NameOf(e.after)
	if other := c.Lookup(name); other == nil || other.Head().OID == e.oid {
		return nil
	}
	code, ok := duplicateCodes[name.Namespace]
	if !ok {
		code = pgerr.DuplicateObject
	}
	what := string(e.after.Kind())
	if name.Namespace == catalog.Relations {
		what = "relation"
	}
	return pgerr.New(code, `%s "%s" already exists`, what, name.Name)
}

func concurrentDDL(detail string, args ...any) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent DDL").Detail(detail, args...)
}

// applyEdits returns c with the edits, unless they would leave an object without one that it needs.
func applyEdits(c *catalog.Catalog, edits []objectEdit) (*catalog.Catalog, error) {
	for _, edit := range edits {
		if err := edit.check(c); err != nil {
			return nil, err
		}
		c = edit.apply(c)
	}
	for _, edit := range edits {
		o := c.Object(edit.oid)
		if o == nil {
			if left := catalog.Dependents[catalog.Object](c, edit.oid); len(left) > 0 {
				return nil, concurrentDDL(`The %s "%s" depends on an object that this transaction dropped.`, left[0].Kind(), left[0].Head().Name)
			}
			continue
		}
		for _, needed := range catalog.Needs(o) {
			builtIn := needed < catalog.FirstUserOID && needed != catalog.BootstrapSchema
			if !builtIn && c.Object(needed) == nil {
				return nil, concurrentDDL(`The %s "%s" depends on an object that was dropped.`, o.Kind(), o.Head().Name)
			}
		}
	}
	return c, nil
}
