package scope

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
)

// UseMember notes that a list of names stands for a type, a function or an operator of an extension.
func (s *State) UseMember(extension string, written catalog.QualifiedName, names *[]*pg.Node) {
	scope := s.Env.Scope()
	x := scope.Extension(extension)
	if x == nil {
		return
	}
	s.Names.Record(catalog.Extensions, written, x)
	s.Deparser.Edit(func() {
		name := scope.MemberName(extension, written.Name)
		*names = syntax.NameNodes(name.Schema, name.Name)
	})
}
