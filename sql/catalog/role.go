package catalog

// Role is a user or a group.
type Role struct {
	Header
	Superuser bool `json:"superuser"`
	Login     bool `json:"login"`

	CreateDB    bool `json:"create_db,omitempty"`
	CreateRole  bool `json:"create_role,omitempty"`
	NoInherit   bool `json:"no_inherit,omitempty"`
	Replication bool `json:"replication,omitempty"`
	BypassRLS   bool `json:"bypass_rls,omitempty"`
	// Password is a SCRAM-SHA-256 verifier in PostgreSQL's form.
	Password string `json:"password,omitempty"`
	// ValidUntil is the timestamptz at which the password expires.
	ValidUntil      *int64              `json:"valid_until,omitempty"`
	ConnectionLimit *int                `json:"connection_limit,omitempty"`
	Memberships     []Membership        `json:"memberships,omitempty"`
	Settings        []Setting           `json:"settings,omitempty"`
	Defaults        []DefaultPrivileges `json:"defaults,omitempty"`
	// ResourceQueue and ResourceGroup are zero for the built-in ones.
	ResourceQueue OID `json:"resource_queue,omitempty"`
	ResourceGroup OID `json:"resource_group,omitempty"`
}

// DefaultPrivileges are the grants that a role's new objects of a kind start with:
// all of them if Schema is zero, and otherwise those added in that schema.
type DefaultPrivileges struct {
	Database OID     `json:"database"`
	Schema   OID     `json:"schema"`
	Kind     Kind    `json:"kind"`
	Grants   []Grant `json:"grants"`
}

// Setting is what ALTER ROLE or ALTER DATABASE has set for new sessions.
type Setting struct {
	// Database limits a role's setting to one database.
	Database OID    `json:"database,omitempty"`
	Name     string `json:"name"`
	Value    string `json:"value"`
}

// Kind implements Object.
func (*Role) Kind() Kind { return KindRole }
