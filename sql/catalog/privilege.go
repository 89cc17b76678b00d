package catalog

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Privilege is a set of rights on an object.
type Privilege uint16

// The privileges, in the order in which an aclitem prints them.
const (
	PrivInsert Privilege = 1 << iota
	PrivSelect
	PrivUpdate
	PrivDelete
	PrivTruncate
	PrivReferences
	PrivTrigger
	PrivExecute
	PrivUsage
	PrivCreate
	PrivTemporary
	PrivConnect
	PrivMaintain
)

// Public stands for every role in a Grant.
const Public OID = 0

// Grant is what one role has given another.
type Grant struct {
	Grantee    OID       `json:"grantee"`
	Grantor    OID       `json:"grantor"`
	Privileges Privilege `json:"privileges"`
	Grantable  Privilege `json:"grantable,omitempty"`
}

// PrivilegeNames has the SQL name of each privilege, and PrivilegeLetters its letter in an aclitem.
var PrivilegeNames = []string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "EXECUTE", "USAGE", "CREATE", "TEMPORARY", "CONNECT", "MAINTAIN",
}

// PrivilegeLetters follows PrivilegeNames.
const PrivilegeLetters = "arwdDxtXUCTcm"

// ColumnPrivileges are those that can be granted on single columns.
const ColumnPrivileges = PrivInsert | PrivSelect | PrivUpdate | PrivReferences

// PrivilegesOf returns the privileges that objects of a kind have, and those that everyone has by default.
func PrivilegesOf(kind Kind) (all, public Privilege) {
	switch kind {
	case KindDatabase:
		return PrivCreate | PrivTemporary | PrivConnect, PrivTemporary | PrivConnect
	case KindSchema:
		return PrivUsage | PrivCreate, 0
	case KindType:
		return PrivUsage, PrivUsage
	case KindFunction:
		return PrivExecute, PrivExecute
	case KindSequence:
		return PrivSelect | PrivUpdate | PrivUsage, 0
	case KindServer:
		return PrivUsage, 0
	case KindTable, KindView, KindMaterializedView, KindForeignTable:
		return ColumnPrivileges | PrivDelete | PrivTruncate | PrivTrigger | PrivMaintain, 0
	}
	return 0, 0
}

// DefaultGrants returns what an object of a kind allows until a GRANT or REVOKE changes it.
func DefaultGrants(kind Kind, owner OID) []Grant {
	all, public := PrivilegesOf(kind)
	grants := []Grant{{Grantee: Public, Grantor: owner, Privileges: public}, {Grantee: owner, Grantor: owner, Privileges: all}}
	if public == 0 {
		return grants[1:]
	}
	return grants
}

// GrantsOf returns the grants in force on o.
func GrantsOf(o Object) []Grant {
	if h := o.Head(); h.Grants != nil {
		return h.Grants
	}
	return DefaultGrants(o.Kind(), o.Head().Owner)
}

// Membership makes a role a member of another.
type Membership struct {
	Of      OID `json:"of"`
	Grantor OID `json:"grantor"`
	// Admin may add members, Inherit has the other's privileges, and Set may become it.
	Admin   bool `json:"admin,omitempty"`
	Inherit bool `json:"inherit,omitempty"`
	Set     bool `json:"set,omitempty"`
}

// IsSuperuser reports whether a role passes every check.
func (c *Catalog) IsSuperuser(role OID) bool {
	r := Get[*Role](c, role)
	return r != nil && r.Superuser
}

// Reaches reports whether a role is target, or a member of it through memberships that all satisfy follow.
func (c *Catalog) Reaches(role, target OID, follow func(Membership) bool) bool {
	isReached := map[OID]bool{}
	for reached, i := []OID{role}, 0; i < len(reached); i++ {
		if reached[i] == target || target == DatabaseOwner && c.ownsDatabase(reached[i]) {
			return true
		}
		if r := Get[*Role](c, reached[i]); r != nil {
			for _, m := range r.Memberships {
				if follow(m) && !isReached[m.Of] {
					isReached[m.Of] = true
					reached = append(reached, m.Of)
				}
			}
		}
	}
	return false
}

// ownsDatabase reports whether a role owns the database that the catalog is Within.
func (c *Catalog) ownsDatabase(role OID) bool {
	database := Get[*Database](c, c.database)
	return database != nil && database.Owner == role
}

// ActsAs reports whether a role has the privileges of another.
func (c *Catalog) ActsAs(role, other OID) bool {
	return c.IsSuperuser(role) || c.Reaches(role, other, func(m Membership) bool { return m.Inherit })
}

// MayBecome reports whether a role may SET ROLE to another.
func (c *Catalog) MayBecome(role, other OID) bool {
	return c.IsSuperuser(role) || c.Reaches(role, other, func(m Membership) bool { return m.Set })
}

// Administers reports whether a role may choose another's members.
func (c *Catalog) Administers(role, other OID) bool {
	return c.IsSuperuser(role) || !c.IsSuperuser(other) && slices.ContainsFunc(All[*Role](c), func(member *Role) bool {
		return c.ActsAs(role, member.OID) && slices.ContainsFunc(member.Memberships, func(m Membership) bool { return m.Of == other && m.Admin })
	})
}

// Granted returns what the grants give a role, and what it may pass on.
func (c *Catalog) Granted(role OID, grants []Grant) (held, grantable Privilege) {
	if c.IsSuperuser(role) {
		return ^Privilege(0), ^Privilege(0)
	}
	for _, g := range grants {
		if g.Grantee == Public || c.ActsAs(role, g.Grantee) {
			held |= g.Privileges
			grantable |= g.Grantable
		}
	}
	return held, grantable
}

// Require fails unless a role holds the privileges on o, or on each of the given
// columns. With no columns, a grant on any one will do for reading, as for count(*).
// If the map itself is nil, grants on columns do not count.
func (c *Catalog) Require(role OID, o Object, needed Privilege, columns map[Privilege][]ColumnID) error {
	held, _ := c.Granted(role, GrantsOf(o))
	if needed&^held != 0 {
		held |= c.Implied(role, o)
	}
	for missing := needed &^ held; missing != 0; missing &= missing - 1 {
		privilege := missing & -missing // the lowest bit
		if columns == nil || !c.holdsOnColumns(role, o, privilege, columns[privilege]) {
			return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", Noun(o), o.Head().Name)
		}
	}
	return nil
}

func (c *Catalog) holdsOnColumns(role OID, o Object, privilege Privilege, listed []ColumnID) bool {
	granted := 0
	for _, column := range ColumnsOf(o) {
		held, _ := c.Granted(role, column.Grants)
		if held&privilege != 0 && (listed == nil || slices.Contains(listed, column.ID)) {
			granted++
		}
	}
	if listed == nil {
		return privilege == PrivSelect && granted > 0
	}
	return granted > 0 && granted >= len(listed)
}
