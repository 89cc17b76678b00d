package settings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Nested is the settings of a function that has a SET clause or acts as another role. They are a State
// of their own, since the calling statement's segments go on reading theirs. It serves one call after another.
type Nested struct {
	State
	outer *State
	// clause has the values that the function gives itself.
	clause []catalog.Setting
	// base is the outer values at the last call, and entry what the clause made of them.
	base, entry *Values
}

// Nest returns settings within s, which each call must Enter. The function acts as role, or as its caller if that is zero.
func (s *State) Nest(role catalog.OID, clause []catalog.Setting) *Nested {
	return &Nested{
		State:  State{login: s.login, actingAs: cmp.Or(role, s.actingAs), initial: s.initial, roles: s.roles},
		outer:  s,
		clause: clause,
	}
}

// Enter starts a call from the outer settings as they are now.
func (n *Nested) Enter(c *catalog.Catalog) error {
	n.outer.mu.Lock()
	outer, txn := n.outer.current, n.outer.txn
	n.outer.mu.Unlock()

	n.txn = txn
	if outer != n.base {
		n.Restore(Saved{current: outer, kept: outer})
		for _, setting := range n.clause {
			if err := n.Set(c, setting.Name, setting.Value, false); err != nil {
				return err
			}
		}
		n.base, n.entry = outer, n.Current()
	}
	n.Restore(Saved{current: n.entry, kept: n.entry})
	return nil
}

// Leave ends a call that has succeeded. What it has set lasts, but for a SET LOCAL of what its clause sets.
func (n *Nested) Leave() (err error) {
	left := n.Save()
	if left.current == n.entry && left.kept == n.entry {
		return nil
	}
	for _, name := range left.current.Changed() {
		if value := left.kept.Get(name); value != n.entry.Get(name) {
			err = cmp.Or(err, n.outer.assign(name, value, false))
		}
		inClause := slices.ContainsFunc(n.clause, func(s catalog.Setting) bool { return strings.EqualFold(s.Name, name) })
		if value := left.current.Get(name); value != left.kept.Get(name) && !inClause {
			err = cmp.Or(err, n.outer.assign(name, value, true))
		}
	}
	return err
}
