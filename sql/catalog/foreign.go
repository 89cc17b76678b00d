package catalog

import (
	"cmp"
	"slices"
)

// Wrapper is a foreign-data wrapper. All are built in.
type Wrapper struct {
	OID  OID
	Name string
}

// The wrappers, and the one server of the first, which is no object. The names are Greenplum 7's.
var (
	// ExternalWrapper is that of Greenplum's external tables.
	ExternalWrapper = Wrapper{9950, "gp_exttable_fdw"}
	// S3Wrapper has servers that say where some buckets are, and whose user mappings hold the keys.
	S3Wrapper = Wrapper{9951, "s3"}
	// PostgresWrapper has the tables of other PostgreSQL servers.
	PostgresWrapper = Wrapper{9952, "postgres_fdw"}
	// TrinoWrapper has the clusters on which trino_query runs.
	TrinoWrapper = Wrapper{9953, "trino"}

	Wrappers = []Wrapper{ExternalWrapper, S3Wrapper, PostgresWrapper, TrinoWrapper}

	ExternalServer = &Server{Header: Header{OID: 9960, Name: "gp_exttable_server", Owner: BootstrapRole}, Wrapper: ExternalWrapper.OID}
)

// Option is an item of an OPTIONS clause.
type Option struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Options is an OPTIONS clause, in which no name comes twice.
type Options []Option

// Index returns the place of the named option, or -1.
func (list Options) Index(name string) int {
	return slices.IndexFunc(list, func(o Option) bool { return o.Name == name })
}

// Get returns the value of the named option, or "".
func (list Options) Get(name string) string {
	if at := list.Index(name); at >= 0 {
		return list[at].Value
	}
	return ""
}

// Foreign says where a foreign table's rows are.
type Foreign struct {
	Server  OID     `json:"server"`
	Options Options `json:"options,omitempty"`
}

// IsExternal reports whether a table is one of Greenplum's external tables.
func (t *Table) IsExternal() bool { return t.Foreign != nil && t.Foreign.Server == ExternalServer.OID }

// Server is a place outside the database. It belongs to a database, and to no schema.
type Server struct {
	Header
	Wrapper  OID           `json:"wrapper"`
	Options  Options       `json:"options,omitempty"`
	Mappings []UserMapping `json:"mappings,omitempty"`
}

// Kind implements Object.
func (*Server) Kind() Kind { return KindServer }

// UserMapping holds the credentials of one role, or of Public. Its options are secret.
type UserMapping struct {
	OID     OID     `json:"oid"`
	Role    OID     `json:"role"`
	Options Options `json:"options,omitempty"`
}

// Mapping returns the user mapping of just the given role, or nil.
func (s *Server) Mapping(role OID) *UserMapping {
	if at := slices.IndexFunc(s.Mappings, func(m UserMapping) bool { return m.Role == role }); at >= 0 {
		return &s.Mappings[at]
	}
	return nil
}

// MappingFor returns a role's user mapping or else that for Public, or nil.
func (s *Server) MappingFor(role OID) *UserMapping { return cmp.Or(s.Mapping(role), s.Mapping(Public)) }

// RemoveMapping removes a role's user mapping from a clone.
func (s *Server) RemoveMapping(role OID) {
	s.Mappings = slices.DeleteFunc(s.Mappings, func(m UserMapping) bool { return m.Role == role })
}
