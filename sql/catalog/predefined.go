package catalog

import "github.com/gpgo/gpgo/sql/pgerr"

// The predefined roles, under PostgreSQL's OIDs.
const (
	Monitor          OID = 3373
	ReadAllSettings  OID = 3374
	ReadAllStats     OID = 3375
	StatScanTables   OID = 3377
	SignalBackend    OID = 4200
	Checkpoint       OID = 4544
	ReadServerFiles  OID = 4569
	WriteServerFiles OID = 4570
	DatabaseOwner    OID = 6171
	ReadAllData      OID = 6181
	WriteAllData     OID = 6182
	Maintain         OID = 6337

	CreateSubscription OID = 6304
)

// PredefinedRoles exist in every catalog, which finds them by name and by OID. None stores or lists them, and they never change.
var PredefinedRoles = []*Role{
	{Header: Header{OID: Monitor, Name: "pg_monitor"}, Memberships: []Membership{
		{Of: ReadAllSettings, Grantor: BootstrapRole, Inherit: true, Set: true},
		{Of: ReadAllStats, Grantor: BootstrapRole, Inherit: true, Set: true},
		{Of: StatScanTables, Grantor: BootstrapRole, Inherit: true, Set: true},
	}},
	{Header: Header{OID: ReadAllSettings, Name: "pg_read_all_settings"}},
	{Header: Header{OID: ReadAllStats, Name: "pg_read_all_stats"}},
	{Header: Header{OID: StatScanTables, Name: "pg_stat_scan_tables"}},
	{Header: Header{OID: SignalBackend, Name: "pg_signal_backend"}},
	{Header: Header{OID: Checkpoint, Name: "pg_checkpoint"}},
	{Header: Header{OID: ReadServerFiles, Name: "pg_read_server_files"}},
	{Header: Header{OID: WriteServerFiles, Name: "pg_write_server_files"}},
	{Header: Header{OID: DatabaseOwner, Name: "pg_database_owner"}},
	{Header: Header{OID: ReadAllData, Name: "pg_read_all_data"}},
	{Header: Header{OID: WriteAllData, Name: "pg_write_all_data"}},
	{Header: Header{OID: Maintain, Name: "pg_maintain"}},
	{Header: Header{OID: CreateSubscription, Name: "pg_create_subscription"}},
}

// Implied returns the privileges on an object that a role has through predefined ones.
func (c *Catalog) Implied(role OID, o Object) (held Privilege) {
	all, _ := PrivilegesOf(o.Kind())
	through := func(predefined OID, privileges Privilege) {
		if c.ActsAs(role, predefined) {
			held |= privileges & all
		}
	}
	switch {
	case o.Kind() == KindSchema:
		through(ReadAllData, PrivUsage)
		through(WriteAllData, PrivUsage)
	case o.Head().OID >= FirstUserOID:
		through(ReadAllData, PrivSelect)
		through(WriteAllData, PrivInsert|PrivUpdate|PrivDelete)
		through(Maintain, PrivMaintain)
	}
	return held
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
