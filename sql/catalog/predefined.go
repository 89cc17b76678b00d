package catalog

import "github.com/gpgo/gpgo/sql/pgerr"

// The predefined roles, under PostgreSQL's OIDs.
const (
	ReadServerFiles  OID = 4569
	WriteServerFiles OID = 4570
)

// PredefinedRoles exist in every catalog, which finds them by name and by OID. None stores or lists them, and they never change.
var PredefinedRoles = []*Role{
	{Header: Header{OID: ReadServerFiles, Name: "pg_read_server_files"}},
	{Header: Header{OID: WriteServerFiles, Name: "pg_write_server_files"}},
}

// predefinedRole returns the first that satisfies a test, or nil.
func predefinedRole(test func(*Role) bool) Object {
	for _, role := range PredefinedRoles {
		if test(role) {
			return role
		}
	}
	return nil
}

// IsPredefined reports whether o is one of the PredefinedRoles, or a clone of one.
func IsPredefined(o Object) bool {
	return predefinedRole(func(r *Role) bool { return r.OID == o.Head().OID }) != nil
}

// RequireRole fails unless a role has the privileges of a predefined one. The action completes "permission denied to".
func (c *Catalog) RequireRole(role, predefined OID, action string) error {
	if c.ActsAs(role, predefined) {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s", action).
		Detail(`Only roles with privileges of the "%s" role may %s.`, c.Object(predefined).Head().Name, action)
}
