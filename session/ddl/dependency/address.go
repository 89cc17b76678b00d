package dependency

import (
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
)

// Address names what a drop can remove: an object, one of its columns, or a column's default.
type Address struct {
	OID       catalog.OID
	Column    catalog.ColumnID
	IsDefault bool
}

// Describe names an address as messages do.
func Describe(e *object.Env, at Address) string {
	scope := e.Scope()
	o := scope.Object(at.OID)
	name := string(o.Kind()) + " " + system.Name(scope, o)
	switch o := o.(type) {
	case *catalog.Constraint:
		return "constraint " + o.Name + " on " + Describe(e, Address{OID: o.Table})
	case *catalog.Policy:
		return "policy " + o.Name + " on " + Describe(e, Address{OID: o.Table})
	case *catalog.Trigger:
		return "trigger " + o.Name + " on " + Describe(e, Address{OID: o.Table})
	case *catalog.Function:
		return "function " + system.Signature(scope, o)
	case *catalog.Schema, *catalog.Database, *catalog.Server, *catalog.Extension, *catalog.Subscription:
		return string(o.Kind()) + " " + o.Head().Name
	}
	for _, c := range catalog.ColumnsOf(o) {
		if c.ID == at.Column {
			name = "column " + c.Name + " of " + name
		}
	}
	if at.IsDefault {
		return "default value for " + name
	}
	return name
}
