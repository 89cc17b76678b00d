package catalog

import "slices"

// Extension switches on, in one schema, the built-in types, functions and operators that are marked with its name.
type Extension struct {
	Header
	Version string `json:"version"`
}

// Kind implements Object.
func (*Extension) Kind() Kind { return KindExtension }

// Extension returns the named extension if the database has it, or else nil.
func (s *Scope) Extension(name string) *Extension {
	x, _ := s.Catalog.Lookup(Name{Extensions, s.Database.OID, name}).(*Extension)
	return x
}

// Extensions returns those of the database, in the order of their names.
func (s *Scope) Extensions() []*Extension {
	return those[*Extension](s.Catalog, s.Catalog.names.between(Name{Extensions, s.Database.OID, ""}, Name{Extensions, s.Database.OID + 1, ""}))
}

// MemberName returns the name of one of an extension's objects, with its schema if the search path lacks that.
func (s *Scope) MemberName(extension, name string) QualifiedName {
	x := s.Extension(extension)
	if x == nil || slices.ContainsFunc(s.SearchPath(true), func(schema *Schema) bool { return schema.OID == x.Schema }) {
		return QualifiedName{Name: name}
	}
	return QualifiedName{Schema: s.Object(x.Schema).Head().Name, Name: name}
}

// ExtensionsUsed returns the names of the extensions whose types o has.
func ExtensionsUsed(o Object) (names []string) {
	for _, place := range typesIn(o) {
		if place.Extension != "" {
			names = append(names, place.Extension)
		}
	}
	return names
}
