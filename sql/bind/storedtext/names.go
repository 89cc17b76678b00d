package storedtext

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Names resolves the names in one text. The zero Names is for a client's
// statement, whose names mean what they do now.
type Names struct {
	stored *catalog.Expr
	// recording is set while stored is being made, and its names are looked up and not replayed.
	recording bool
}

// Replaying returns the Names of stored text, or of a client's if e is nil.
func Replaying(e *catalog.Expr) Names { return Names{stored: e} }

// Recording returns Names that note in e what they find.
func Recording(e *catalog.Expr) Names { return Names{stored: e, recording: true} }

// IsStored reports whether the text is stored, or about to be.
func (n Names) IsStored() bool { return n.stored != nil }

// IsRecording reports whether the text is about to be stored.
func (n Names) IsRecording() bool { return n.recording }

// IsReplaying reports whether names mean what they did when the text was stored.
func (n Names) IsReplaying() bool { return n.stored != nil && !n.recording }

func (n Names) bindings() []catalog.Binding {
	if n.stored == nil {
		return nil
	}
	return n.stored.Names
}

// Find resolves a name, or returns nil. In stored text, it also returns the columns that a relation had then.
func (n Names) Find(scope *catalog.Scope, namespace catalog.Namespace, name catalog.QualifiedName, location int32) (catalog.Object, *catalog.Binding) {
	bindings := n.bindings()
	for i := range bindings {
		if binding := &bindings[i]; binding.Namespace == namespace && binding.Name == name {
			return scope.Object(binding.OID), binding
		}
	}
	if n.IsReplaying() {
		// Stored text binds every name but those of built-in objects.
		return findBuiltin(scope, namespace, name), nil
	}
	o := pgerr.MustAt(scope.Find(namespace, name))(location)
	if o != nil {
		n.Record(namespace, name, o)
	}
	return o, nil
}

func findBuiltin(scope *catalog.Scope, namespace catalog.Namespace, name catalog.QualifiedName) catalog.Object {
	schema := scope.System.Schema(0, cmp.Or(name.Schema, catalog.SystemSchemaName))
	if schema == nil {
		return nil
	}
	return scope.System.Lookup(catalog.Name{Namespace: namespace, Scope: schema.OID, Name: name.Name})
}

// Functions returns the users' functions that a name may mean.
func (n Names) Functions(scope *catalog.Scope, name catalog.QualifiedName, location int32) (found []*catalog.Function) {
	if !n.IsReplaying() {
		return pgerr.MustAt(scope.Functions(name))(location)
	}
	for _, binding := range n.stored.Names {
		if binding.Namespace != catalog.Functions || binding.Name != name {
			continue
		}
		// Each call has a binding of its own.
		if f := catalog.Get[*catalog.Function](scope.Catalog, binding.OID); !slices.Contains(found, f) {
			found = append(found, f)
		}
	}
	return found
}

// Reaches reports whether a name may mean one of an extension's objects.
func (n Names) Reaches(scope *catalog.Scope, name catalog.QualifiedName, extension string, location int32) bool {
	x := scope.Extension(extension)
	switch {
	case x == nil:
		return false
	case n.IsReplaying():
		return slices.ContainsFunc(n.stored.Names, func(b catalog.Binding) bool { return b.OID == x.OID && b.Name == name })
	}
	schemas := pgerr.MustAt(scope.SchemasFor(name))(location)
	return slices.ContainsFunc(schemas, func(schema *catalog.Schema) bool { return schema.OID == x.Schema })
}

// Constraint resolves the name of one of a table's constraints, or returns nil.
func (n Names) Constraint(all *catalog.Catalog, table catalog.OID, written string) *catalog.Constraint {
	name := catalog.QualifiedName{Name: written}
	for _, binding := range n.bindings() {
		if binding.Namespace != catalog.Constraints || binding.Name != name {
			continue
		}
		c := catalog.Get[*catalog.Constraint](all, binding.OID)
		if c != nil && c.Table == table {
			return c
		}
	}
	c, _ := all.Lookup(catalog.Name{Namespace: catalog.Constraints, Scope: table, Name: written}).(*catalog.Constraint)
	if c != nil {
		n.Record(catalog.Constraints, name, c)
		n.DependOn(c.OID, 0)
	}
	return c
}

// Record notes that a name means an object, if the text is about to be stored.
func (n Names) Record(namespace catalog.Namespace, name catalog.QualifiedName, o catalog.Object) {
	if !n.recording {
		return
	}
	binding := catalog.Binding{Namespace: namespace, Name: name, OID: o.Head().OID}
	binding.Overloaded = namespace == catalog.Functions && function.Overloads(name.Name) != nil
	for _, c := range catalog.ColumnsOf(o) {
		binding.Columns = append(binding.Columns, catalog.NamedColumn{ID: c.ID, Name: c.Name})
	}
	n.stored.Names = append(n.stored.Names, binding)
	if namespace != catalog.OwnTable {
		n.DependOn(binding.OID, 0)
	}
}

// DependOn notes that the text needs an object or, unless it is zero, one of its columns.
func (n Names) DependOn(oid catalog.OID, column catalog.ColumnID) {
	d := catalog.Dependency{On: oid, Column: column}
	if n.recording && oid >= catalog.FirstUserOID && !slices.Contains(n.stored.Depends, d) {
		n.stored.Depends = append(n.stored.Depends, d)
	}
}

// KeepsUsersMeaning reports whether stored text used a name for a user's object alone.
// It still does if a later release has a built-in object of that name.
func (n Names) KeepsUsersMeaning(namespace catalog.Namespace, name catalog.QualifiedName) bool {
	for _, binding := range n.bindings() {
		if binding.Namespace == namespace && binding.Name == name && binding.OID >= catalog.FirstUserOID && !binding.Overloaded {
			return true
		}
	}
	return false
}

// RecordOwnTable notes the table that an expression belongs to. It must precede all other names.
func (n Names) RecordOwnTable(table catalog.Object) {
	n.Record(catalog.OwnTable, catalog.QualifiedName{Name: table.Head().Name}, table)
}

// OwnTable returns what RecordOwnTable noted, or nil.
func (n Names) OwnTable() *catalog.Binding {
	bindings := n.bindings()
	if len(bindings) == 0 || bindings[0].Namespace != catalog.OwnTable {
		return nil
	}
	return &bindings[0]
}
