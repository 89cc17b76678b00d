package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Access is how strongly a statement holds a relation.
type Access uint8

// The kinds of access, weakest first.
const (
	Read Access = iota
	LockRows
	Write
)

// Use is one need of a statement. Every execution locks and checks all of them.
type Use struct {
	Object     catalog.Object
	Access     Access
	Privileges catalog.Privilege
	// Columns lists, for each privilege, those whose grants do in place of one on the whole relation.
	Columns map[catalog.Privilege][]catalog.ColumnID
	// Secured is set if the statement is bound under the table's policies. Without it, a secured table cannot be read.
	Secured bool
	// Role must hold the privileges. Zero is whoever runs the statement.
	Role catalog.OID
}

// NewUse returns a Use that needs no privilege yet. The caller adds it to State.Uses.
func NewUse(o catalog.Object, access Access, role catalog.OID) *Use {
	return &Use{Object: o, Access: access, Role: role, Columns: map[catalog.Privilege][]catalog.ColumnID{}}
}

// Need notes that the statement needs a privilege on a column.
func (u *Use) Need(privilege catalog.Privilege, column catalog.ColumnID) {
	u.Privileges |= privilege
	if !slices.Contains(u.Columns[privilege], column) {
		u.Columns[privilege] = append(u.Columns[privilege], column)
	}
}

// Find resolves a name, or returns nil. In stored text, it also returns the columns that a relation had then.
func (s *State) Find(namespace catalog.Namespace, name catalog.QualifiedName, location int32) (catalog.Object, *catalog.Binding) {
	return s.Names.Find(s.Env.Scope(), namespace, name, location)
}

// Open finds a relation and locks it. What it waited for may have been a DROP or a rename.
func (s *State) Open(r *pg.RangeVar, access Access) (catalog.Object, *catalog.Binding) {
	var locked catalog.OID
	for {
		o, then := s.Find(catalog.Relations, syntax.RelationName(r), r.Location)
		if o == nil {
			panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, syntax.RelationName(r)).At(r.Location))
		}
		if o.Head().OID == locked {
			return o, then
		}
		locked = o.Head().OID
		if err := s.Env.Lock(locked, access); err != nil {
			panic(pgerr.From(err).At(r.Location))
		}
	}
}

// LockForRows locks a table whose rows the statement may lock, and returns it, or nil if it was dropped meanwhile.
func (s *State) LockForRows(oid catalog.OID, privileges catalog.Privilege, role catalog.OID) *catalog.Table {
	if err := s.Env.Lock(oid, LockRows); err != nil {
		panic(pgerr.From(err))
	}
	table := s.Env.Scope().Catalog.Table(oid)
	if table != nil {
		s.Uses = append(s.Uses, &Use{Object: table, Access: LockRows, Privileges: privileges, Role: role})
	}
	return table
}
