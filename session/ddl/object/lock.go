package object

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// IsBuiltIn reports whether an object is the system's, and stored in no catalog. One that has just been dropped is not.
func (e *Env) IsBuiltIn(oid catalog.OID) bool {
	return oid < catalog.FirstUserOID && e.Catalog().Object(oid) == nil
}

// LockObject waits for a lock. Built-in objects need none.
func (e *Env) LockObject(oid catalog.OID, mode storage.LockMode) {
	if !e.IsBuiltIn(oid) {
		pgerr.Check(e.Txn.LockTable(e.Ctx, oid, mode, storage.Wait))
	}
}

// Locked locks an object that is known by its OID, and returns it as it then is.
func Locked[T catalog.Object](e *Env, oid catalog.OID, mode storage.LockMode) T {
	e.LockObject(oid, mode)
	o, ok := e.Scope().Object(oid).(T)
	if !ok {
		panic(pgerr.New(pgerr.UndefinedObject, "object %d was dropped by a concurrent transaction", oid))
	}
	return o
}

// Owned is Locked for an object that the role must own, before the wait and after it.
func Owned[T catalog.Object](e *Env, o T, mode storage.LockMode) T {
	e.MustOwn(o)
	o = Locked[T](e, o.Head().OID, mode)
	e.MustOwn(o)
	return o
}

const LockTag = "LOCK TABLE"

// Anyone lets every role open an object.
func Anyone(catalog.Object) {}

// Open finds an object, has allowed check the right to it, and locks it. It
// returns nil if the object is missing and the statement said IF EXISTS.
//
// The check comes first, so that no role queues for a lock that it has no right to. So allowed
// may be given an object that has just been dropped, and runs again if the object changes during the wait.
func (e *Env) Open(ref Ref, mode storage.LockMode, allowed func(catalog.Object)) catalog.Object {
	var locked catalog.Object
	for {
		o, missing := e.Find(ref)
		switch {
		case o == nil && ref.MissingOK:
			e.Clauses.Distribution = nil
			e.Notice(pgerr.SuccessfulCompletion, "%s, skipping", missing.Message)
			return nil
		case o == nil:
			panic(missing)
		case locked != nil && o.Head().OID == locked.Head().OID:
			if o != locked {
				allowed(o)
			}
			if mode == storage.AccessExclusive && e.Tag != LockTag {
				e.CheckIdle(o)
			}
			return o
		}
		allowed(o)
		if o.Kind() == catalog.KindIndex || o.Kind() == catalog.KindTrigger || o.Kind() == catalog.KindPolicy {
			e.LockObject(ParentOf(o), mode)
		}
		e.LockObject(o.Head().OID, mode)
		locked = o
	}
}

// CheckIdle refuses to change a relation under the session's own cursors or deferred checks.
func (e *Env) CheckIdle(o catalog.Object) {
	h, verb := o.Head(), strings.Replace(e.Tag, "TRUNCATE TABLE", "TRUNCATE", 1)
	// A table's rows are also those of the tables above and below it.
	for _, each := range slices.Concat([]catalog.Object{o}, catalog.Ancestors(e.Catalog(), o), catalog.Descendants(e.Catalog(), o)) {
		if e.InUse(each.Head().OID) {
			panic(pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, verb, h.Name))
		}
		if e.Txn.HasDeferredChecks(each.Head().OID) {
			panic(pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, verb, h.Name))
		}
	}
}

// Edit returns a clone of an object that the role owns, or nil as open does.
func (e *Env) Edit(ref Ref, mode storage.LockMode) catalog.Object {
	if o := e.Open(ref, mode, e.MustOwn); o != nil {
		return catalog.Clone(o)
	}
	return nil
}

// EditType returns a clone of a type that the role owns, locked.
func (e *Env) EditType(objectType pg.ObjectType, name []*pg.Node) *catalog.Type {
	return e.Edit(Ref{Type: objectType, Name: pg.MakeListNode(name)}, storage.AccessExclusive).(*catalog.Type)
}

// EditRole locks a role, and returns a clone of it as it then is.
func (e *Env) EditRole(role *catalog.Role) *catalog.Role {
	return catalog.Clone(Locked[*catalog.Role](e, role.OID, storage.ShareUpdateExclusive))
}
