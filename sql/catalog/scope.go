package catalog

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// The built-in schema of types, functions and system catalogs.
const (
	SystemSchema     OID = 11
	SystemSchemaName     = "pg_catalog"
)

// TempSchemaAlias is what a session calls its own temporary schema.
const TempSchemaAlias = "pg_temp"

// QualifiedName is a name as a statement writes it. Only Name is required.
type QualifiedName struct {
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Name     string `json:"name"`
}

// Qualify reads the parts of a dotted name.
func Qualify(parts []string) (QualifiedName, error) {
	if len(parts) == 0 || len(parts) > 3 {
		return QualifiedName{}, pgerr.New(pgerr.SyntaxError, "improper qualified name (too many dotted names)")
	}
	var padded [3]string
	copy(padded[3-len(parts):], parts)
	return QualifiedName{padded[0], padded[1], padded[2]}, nil
}

// String returns the name as messages show it.
func (n QualifiedName) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Scope is the objects that one session can name, at one moment.
type Scope struct {
	// Catalog is Within the Database.
	Catalog *Catalog
	// OutOfDate, if set, reports that an incremental view must be read by running its query.
	OutOfDate func(*Table) bool
	// System holds the built-in objects, which all databases share.
	System   *Catalog
	Database *Database
	// Path is search_path, with $user replaced.
	Path []string
	// TempSchema is the name of the session's temporary schema, which may not exist yet.
	TempSchema string
	// SecuredRole is the current role, for which a statement is bound under row security. Zero leaves policies out.
	SecuredRole OID
	// Replica is session_replication_role = replica, which turns off ordinary triggers and foreign keys.
	Replica bool
	// MayUse reports whether the session's role may look into a schema.
	MayUse func(*Schema) bool
}

// Object returns the object with the given OID, built in or not, or nil.
func (s *Scope) Object(oid OID) Object {
	if o := s.Catalog.Object(oid); o != nil {
		return o
	}
	return s.System.Object(oid)
}

// Schema returns the named schema, or nil.
func (s *Scope) Schema(name string) *Schema {
	if name == TempSchemaAlias {
		name = s.TempSchema
	}
	// A database's own comes first, since it may be older than a built-in one of its name.
	if schema := s.Catalog.Schema(s.Database.OID, name); schema != nil {
		return schema
	}
	return s.System.Schema(0, name)
}

// SearchPath returns the schemas that hold unqualified names, first to last.
// The implicit ones are those searched although search_path leaves them out.
func (s *Scope) SearchPath(implicit bool) []*Schema {
	var path []*Schema
	add := func(name string) {
		if schema := s.Schema(name); schema != nil && !slices.Contains(path, schema) && s.MayUse(schema) {
			path = append(path, schema)
		}
	}
	for _, name := range []string{TempSchemaAlias, SystemSchemaName} {
		if implicit && !slices.Contains(s.Path, name) {
			add(name)
		}
	}
	for _, name := range s.Path {
		add(name)
	}
	return path
}

// SchemasFor returns the schemas in which to look for a name.
func (s *Scope) SchemasFor(name QualifiedName) ([]*Schema, error) {
	if name.Database != "" && name.Database != s.Database.Name {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s.%s"`, name.Database, name)
	}
	if name.Schema == "" {
		return s.SearchPath(true), nil
	}
	schema := s.Schema(name.Schema)
	if schema == nil {
		return nil, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schema)
	}
	if !s.MayUse(schema) {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied for schema %s", schema.Name)
	}
	return []*Schema{schema}, nil
}

// Find returns the object that a name stands for, or nil, also if its schema is missing.
func (s *Scope) Find(namespace Namespace, name QualifiedName) (Object, error) {
	schemas, err := s.SchemasFor(name)
	if err != nil && !pgerr.Is(err, pgerr.InvalidSchemaName) {
		return nil, err
	}
	for _, schema := range schemas {
		holder := s.Catalog
		if schema.Database == 0 {
			holder = s.System
		}
		if o := holder.Lookup(Name{namespace, schema.OID, name.Name}); o != nil {
			return o, nil
		}
	}
	return nil, nil
}

// Visible reports whether o's bare name finds it.
func (s *Scope) Visible(o Object) bool {
	name := NameOf(o)
	found, _ := s.Find(name.Namespace, QualifiedName{Name: name.Name})
	return found != nil && found.Head().OID == o.Head().OID
}

// ShortName returns o's name, with its schema if the bare name would not find it.
func (s *Scope) ShortName(o Object) QualifiedName {
	if s.Visible(o) {
		return QualifiedName{Name: o.Head().Name}
	}
	return s.FullName(o)
}

// FullName returns o's name with its schema.
func (s *Scope) FullName(o Object) QualifiedName {
	name := QualifiedName{Name: o.Head().Name}
	if schema := s.Object(o.Head().Schema); schema != nil {
		name.Schema = schema.Head().Name
	}
	return name
}

// IsTemporary reports whether o is in the session's temporary schema.
func (s *Scope) IsTemporary(o Object) bool {
	temp := s.Schema(TempSchemaAlias)
	return temp != nil && o.Head().Schema == temp.OID
}

// IsOfOtherSession reports whether o is another session's temporary schema, or is in one.
func (s *Scope) IsOfOtherSession(o Object) bool {
	schema, isSchema := o.(*Schema)
	if !isSchema {
		schema = Get[*Schema](s.Catalog, o.Head().Schema)
	}
	return schema != nil && strings.HasPrefix(schema.Name, TempSchemaAlias) && schema.Name != s.TempSchema
}

// RequireOwnSession refuses the contents of another session's temporary relation, even to a superuser.
func (s *Scope) RequireOwnSession(relation Object) error {
	if s.IsOfOtherSession(relation) {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
	}
	return nil
}

// Functions returns the users' functions that a name may mean, in the order of their schemas.
func (s *Scope) Functions(name QualifiedName) (found []*Function, err error) {
	schemas, err := s.SchemasFor(name)
	for _, schema := range schemas {
		if name.Schema != "" || schema.Name != s.TempSchema {
			found = append(found, s.Catalog.functions(schema.OID, name.Name)...)
		}
	}
	return found, err
}
