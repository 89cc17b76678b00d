package object

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Put adds or replaces an object, and keeps what it needs from being dropped meanwhile.
func (e *Env) Put(o catalog.Object) {
	if catalog.IsPredefined(o) {
		panic(pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, e.Catalog().Object(o.Head().OID).Head().Name).
			Detail("Cannot alter reserved roles."))
	}
	for _, oid := range append(catalog.Needs(o), RolesIn(o)...) {
		if oid != o.Head().OID && oid != catalog.SystemSchema {
			Locked[catalog.Object](e, oid, storage.AccessShare)
		}
	}
	pgerr.Check(catalog.Define(o))
	old := e.Catalog().Object(o.Head().OID)
	e.requireNewTypes(old, o)
	checkRowTypeKept(e, old, o)
	if table, ok := o.(*catalog.Table); ok {
		checkPublishing(e, e.Catalog().Table(table.OID), table)
	}
	e.LockObject(o.Head().OID, storage.ShareUpdateExclusive)
	if o != old {
		e.noteOperation(o, old == nil)
	}
	pgerr.Check(e.Txn.Put(e.Ctx, o))
	if old == nil {
		return
	}
	// Whatever has values of o's type holds its old definition.
	for _, user := range catalog.Dependents[catalog.Object](e.Catalog(), o.Head().OID) {
		if slices.Contains(catalog.TypesUsed(user), o.Head().OID) {
			user = catalog.Clone(Locked[catalog.Object](e, user.Head().OID, storage.AccessExclusive))
			pgerr.Check(e.Catalog().Relink(user))
			e.Put(user)
		}
	}
}

// requireNewTypes checks USAGE on the types that an object has and its old version, which may be nil, had not.
func (e *Env) requireNewTypes(old, o catalog.Object) {
	had := catalog.TypesUsed(old)
	for _, oid := range catalog.TypesUsed(o) {
		if t := catalog.Get[*catalog.Type](e.Catalog(), oid); t != nil && !slices.Contains(had, oid) {
			e.Require(t, catalog.PrivUsage)
		}
	}
}

// Create adds a new object, with its owner's default privileges.
func (e *Env) Create(o catalog.Object) {
	e.checkName(o)
	applyDefaultPrivileges(e, o)
	e.LockObject(o.Head().OID, storage.AccessExclusive)
	e.Put(o)
}

// checkRowTypeKept refuses to change the columns of a relation whose rows are values elsewhere.
func checkRowTypeKept(e *Env, old, o catalog.Object) {
	same := func(a, b catalog.Column) bool { return a.ID == b.ID && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }
	if old == nil || o.Kind() == catalog.KindType || slices.EqualFunc(catalog.ColumnsOf(old), catalog.ColumnsOf(o), same) {
		return
	}
	if slices.Contains(catalog.TypesUsed(o), o.Head().OID) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", o.Head().Name))
	}
	CheckRowTypeUnused(e, o, "changing the columns of")
}

// CheckRowTypeUnused refuses an action on a relation whose rows are stored as values elsewhere.
func CheckRowTypeUnused(e *Env, relation catalog.Object, action string) {
	for _, user := range catalog.Dependents[catalog.Object](e.Catalog(), relation.Head().OID) {
		_, isTable := user.(*catalog.Table)
		stores := isTable || user.Kind() == catalog.KindType
		if stores && slices.Contains(catalog.TypesUsed(user), relation.Head().OID) {
			panic(pgerr.Unsupported(`%s "%s" while "%s" uses its row type`, action, relation.Head().Name, user.Head().Name))
		}
	}
}

// CheckNotMaintained refuses to redefine what an incremental view has been computed with.
func CheckNotMaintained(e *Env, o catalog.Object) {
	if views := catalog.IncrementalViews(e.Catalog(), o.Head().OID); len(views) > 0 {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot replace %s "%s"`, o.Kind(), o.Head().Name).
			Detail(`Incremental materialized view "%s" depends on it.`, views[0].Name))
	}
}

// Rename puts a clone under a new name.
func Rename(e *Env, o catalog.Object, name string) {
	o.Head().Name = name
	e.checkName(o)
	e.Put(o)
}

// ChangeWithChildren applies a change to an object, and to the indexes, constraints, triggers and sequences that belong to it.
func ChangeWithChildren(e *Env, o catalog.Object, change func(catalog.Object)) {
	if table := e.Catalog().Object(ParentOf(o)); table != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot change %s "%s" apart from its table`, o.Kind(), o.Head().Name).
			Detail(`It is linked to table "%s".`, table.Head().Name))
	}
	all := []catalog.Object{o}
	for _, dependent := range catalog.Dependents[catalog.Object](e.Catalog(), o.Head().OID) {
		if ParentOf(dependent) == o.Head().OID {
			all = append(all, catalog.Clone(dependent))
		}
	}
	for _, each := range all {
		change(each)
		e.checkName(each)
		e.Put(each)
	}
}

// ParentOf returns the table that o belongs to, or zero.
func ParentOf(o catalog.Object) catalog.OID {
	switch o := o.(type) {
	case *catalog.Index:
		return o.Table
	case *catalog.Constraint:
		return o.Table
	case *catalog.Trigger:
		return o.Table
	case *catalog.Policy:
		return o.Table
	case *catalog.Sequence:
		if len(o.Depends) > 0 {
			return o.Depends[0].On
		}
	}
	return 0
}
