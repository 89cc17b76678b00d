package catalog

import (
	"cmp"
	"slices"
)

// Policy says which rows of a table some roles may read or write, once that has row security.
type Policy struct {
	Header
	Table   OID           `json:"table"`
	Command PolicyCommand `json:"command"`
	// Restrictive policies must all hold, as must one of the others.
	Restrictive bool  `json:"restrictive,omitempty"`
	Roles       []OID `json:"roles"`
	// Using is for the rows that are there, and Check for new ones. Either may be nil.
	Using *Expr `json:"using,omitempty"`
	Check *Expr `json:"check,omitempty"`
}

// Kind implements Object.
func (*Policy) Kind() Kind { return KindPolicy }

// PolicyCommand is pg_policy.polcmd.
type PolicyCommand byte

// The commands that a policy can be for.
const (
	ForAll    PolicyCommand = '*'
	ForSelect PolicyCommand = 'r'
	ForInsert PolicyCommand = 'a'
	ForUpdate PolicyCommand = 'w'
	ForDelete PolicyCommand = 'd'
)

// IsSecured reports whether a role gets only those rows of a table that its policies allow.
func (c *Catalog) IsSecured(table *Table, role OID) bool {
	if !table.RowSecurity {
		return false
	}
	if r := Get[*Role](c, role); r != nil && (r.Superuser || r.BypassRLS) {
		return false
	}
	return table.ForcesRowSecurity || !c.ActsAs(role, table.Owner)
}

// PoliciesFor returns those of a table that apply to a role's command, in the order of their names.
func (c *Catalog) PoliciesFor(table *Table, role OID, command PolicyCommand) []*Policy {
	policies := slices.DeleteFunc(Dependents[*Policy](c, table.OID), func(p *Policy) bool {
		forRole := slices.ContainsFunc(p.Roles, func(listed OID) bool { return listed == Public || c.ActsAs(role, listed) })
		return p.Table != table.OID || !forRole || p.Command != ForAll && p.Command != command
	})
	slices.SortFunc(policies, func(a, b *Policy) int { return cmp.Compare(a.Name, b.Name) })
	return policies
}
