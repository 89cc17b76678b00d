package session

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// settingsState is the settings in force, and those that a commit keeps, which lack what SET LOCAL did.
type settingsState struct {
	current, kept *settings.Values
	// initial is what RESET returns to.
	initial *settings.Values
}

func (s *Session) values() *settings.Values { return s.savedSettings().current }

func (s *Session) savedSettings() settingsState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

func (s *Session) restoreSettings(state settingsState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings.current, s.settings.kept = state.current, state.kept
}

// startSettings applies, in rising precedence, the database's settings, the role's and the client's.
func (s *Session) startSettings(role *catalog.Role, requested [][2]string) error {
	s.settings = settingsState{current: s.engine.defaults, kept: s.engine.defaults}
	c := s.engine.store.Catalog()
	if err := s.set(c, settings.SessionAuthorization, role.Name, false); err != nil {
		return err
	}
	ofRole := slices.DeleteFunc(slices.Clone(role.Settings), func(x catalog.Setting) bool { return x.Database != 0 && x.Database != s.database.OID })
	slices.SortStableFunc(ofRole, func(a, b catalog.Setting) int { return cmp.Compare(a.Database, b.Database) })
	for _, stored := range slices.Concat(s.database.Settings, ofRole) {
		if err := s.set(c, stored.Name, stored.Value, false); err != nil {
			s.notify("WARNING", pgerr.From(err))
		}
	}
	s.settings.initial = s.settings.current
	for _, pair := range requested {
		if err := s.set(c, pair[0], pair[1], false); err != nil {
			return err
		}
	}
	s.settings.initial = s.settings.current
	return nil
}

// ChangedSettings returns the names and values that the client has yet to be told of.
func (s *Session) ChangedSettings() (changed [][2]string) {
	v := s.values()
	if v == s.reportedFrom {
		return nil
	}
	s.reportedFrom = v
	for _, d := range settings.Reported() {
		if told, ok := s.reported[d.Name]; !ok || told != v.Get(d.Name) {
			s.reported[d.Name] = v.Get(d.Name)
			changed = append(changed, [2]string{d.Name, v.Get(d.Name)})
		}
	}
	return changed
}

// assign changes a setting without asking who may.
func (s *Session) assign(name, value string, local bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, err := s.settings.current.With(name, value)
	if err != nil {
		return err
	}
	switch {
	case local:
	case s.settings.kept == s.settings.current:
		s.settings.kept = current
	default:
		if s.settings.kept, err = s.settings.kept.With(name, current.Get(name)); err != nil {
			return err
		}
	}
	s.settings.current = current
	return nil
}

// set changes a setting on the client's behalf. A running statement may call it.
func (s *Session) set(c *catalog.Catalog, name, value string, local bool) error {
	d, err := settings.Lookup(name)
	if err == nil {
		// Until the client is heard, settings come from those who were allowed to store them.
		err = d.Allow(s.savedSettings().initial == nil || c.IsSuperuser(s.currentRole(s.values())))
	}
	switch {
	case err != nil:
		return err
	case d.Name == settings.Role || d.Name == settings.SessionAuthorization:
		return s.setRole(c, d.Name, value, local)

	case transactionSettings[d.Name] != "":
		return s.setMode(d.Name, value)
	}
	return s.assign(name, value, local)
}

func (s *Session) setRole(c *catalog.Catalog, setting, name string, local bool) error {
	user := s.values().Get(settings.SessionAuthorization)
	role := c.Role(name)
	switch {
	case setting == settings.Role && name == "none":
		role = c.Role(user)
	case role == nil:
		return pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
	case setting == settings.Role:
		if !c.MayBecome(s.roleNamed(user), role.OID) {
			return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, name)
		}
	case role.OID != s.login && !c.IsSuperuser(s.login):
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, name)
	}
	// The OID is what counts from here on, as the name may pass to another role.
	var oid catalog.OID
	if role != nil {
		oid = role.OID
	}
	superuser := "off"
	if c.IsSuperuser(oid) {
		superuser = "on"
	}
	s.mu.Lock()
	if s.roles == nil {
		s.roles = map[string]catalog.OID{}
	}
	s.roles[name] = oid
	s.mu.Unlock()
	return cmp.Or(s.assign(settings.Role, "none", local), s.assign(setting, name, local), s.assign(settings.IsSuperuser, superuser, local))
}

// roleNamed returns the role that a name meant when the session took it on.
func (s *Session) roleNamed(name string) catalog.OID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.roles[name]
}

// setMode changes a characteristic of the current transaction.
func (s *Session) setMode(name, value string) error {
	before := s.values()
	after, err := before.With(name, value)
	switch {
	case err != nil || s.txn == nil:
		return err
	case after.Isolation != before.Isolation && s.txn.queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	case after.Isolation != before.Isolation && len(s.txn.savepoints) > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
	case before.ReadOnly && !after.ReadOnly && len(s.txn.savepoints) > 0:
		return pgerr.New(pgerr.ActiveSQLTransaction, "cannot set transaction read-write mode inside a read-only transaction")
	case before.ReadOnly && !after.ReadOnly && s.txn.queried:
		return pgerr.New(pgerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
	}
	return s.assign(name, value, true)
}

// setModes applies ISOLATION LEVEL, READ ONLY and their kin to the settings whose names start with prefix.
func (s *Session) setModes(prefix string, modes []*pg.Node, local bool) error {
	for _, n := range modes {
		mode := n.GetDefElem()
		if err := s.set(s.txn.Catalog(), prefix+mode.Defname, settings.Argument(mode.Arg), local); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) setStatement(n *pg.VariableSetStmt) (tag string, err error) {
	c := s.txn.Catalog()
	if !s.inBlock() && (n.IsLocal || n.Name == "TRANSACTION") {
		what := "SET TRANSACTION"
		if n.IsLocal {
			what = "SET LOCAL"
		}
		s.notify("WARNING", errNeedsBlock(what))
	}
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		value, err := settings.Flatten(n)
		if err != nil {
			return "", err
		}
		return "SET", s.set(c, n.Name, value, n.IsLocal)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return "SET", s.reset(c, n.Name, n.IsLocal)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return "SET", s.set(c, n.Name, s.values().Get(n.Name), n.IsLocal)
	case pg.VariableSetKind_VAR_RESET:
		return "RESET", s.reset(c, n.Name, false)
	case pg.VariableSetKind_VAR_RESET_ALL:
		return "RESET", s.resetAll()
	}
	switch n.Name {
	case "TRANSACTION":
		return "SET", s.setModes("", n.Args, true)
	case "SESSION CHARACTERISTICS":
		return "SET", s.setModes("default_", n.Args, n.IsLocal)
	}
	return "SET", s.importSnapshot(settings.Argument(n.Args[0]))
}

func (s *Session) reset(c *catalog.Catalog, name string, local bool) error {
	return s.set(c, name, s.savedSettings().initial.Get(name), local)
}

func (s *Session) resetAll() (err error) {
	for _, name := range s.values().Changed() {
		if !slices.Contains([]string{settings.Role, settings.SessionAuthorization, settings.IsSuperuser}, name) && transactionSettings[name] == "" {
			err = cmp.Or(err, s.assign(name, s.savedSettings().initial.Get(name), false))
		}
	}
	return err
}
