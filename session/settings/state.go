package settings

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// State is one session's settings, as SET and transactions change them.
// Running statements and other sessions may use it at the same time.
type State struct {
	// login is the role that connected.
	login catalog.OID
	// actingAs, if set, is the role of Nested settings, whatever they say.
	actingAs catalog.OID

	mu sync.Mutex
	Saved
	// initial is what RESET returns to. It is nil while the stored settings are applied.
	initial *Values
	// roles has what each name meant when the session took it on, as a name may pass to another role.
	roles *sync.Map
	// txn is nil between transactions.
	txn Transaction
}

// Saved is the settings that a rollback returns to.
type Saved struct {
	current *Values
	// kept is what a commit leaves in force: current, without what SET LOCAL did.
	kept *Values
}

// NewState returns the settings of a session of the given role, which is yet to Start.
func NewState(defaults *Values, login catalog.OID) *State {
	return &State{login: login, Saved: Saved{current: defaults, kept: defaults}, roles: new(sync.Map)}
}

// Stored returns the settings for a role's sessions in a database, in rising precedence:
// the database's, the role's, and the role's in that database.
func Stored(role *catalog.Role, database *catalog.Database) []catalog.Setting {
	stored := slices.Clone(database.Settings)
	for _, in := range []catalog.OID{0, database.OID} {
		for _, setting := range role.Settings {
			if setting.Database == in {
				stored = append(stored, setting)
			}
		}
	}
	return stored
}

// Start applies the stored settings, of which a bad one only warns, and then the pairs of a name and a value that the client asks for.
func (s *State) Start(c *catalog.Catalog, stored []catalog.Setting, requested [][2]string, warn func(error)) error {
	if err := s.Set(c, SessionAuthorization, c.Object(s.login).Head().Name, false); err != nil {
		return err
	}
	for _, setting := range stored {
		if err := s.Set(c, setting.Name, setting.Value, false); err != nil {
			warn(err)
		}
	}
	s.initial = s.current // from here on, privileges count
	for _, pair := range requested {
		if err := s.Set(c, pair[0], pair[1], false); err != nil {
			return err
		}
	}
	s.initial = s.current
	return nil
}

// SetSessionID follows Start, once the session has its number.
func (s *State) SetSessionID(id uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.initial = pgerr.Must(s.initial.With("gp_session_id", strconv.FormatUint(uint64(id), 10)))
	s.Saved = Saved{current: s.initial, kept: s.initial}
}

// Current returns the settings in force.
func (s *State) Current() *Values { return s.Save().current }

// Initial returns the settings to which RESET returns.
func (s *State) Initial() *Values { return s.initial }

// Save returns the settings for a later Restore.
func (s *State) Save() Saved {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Saved
}

// Restore undoes all changes since Save.
func (s *State) Restore(saved Saved) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Saved = saved
}

// Set changes a setting on the client's behalf. A local change ends with the transaction.
func (s *State) Set(c *catalog.Catalog, name, value string, local bool) error {
	d, err := Lookup(name)
	if err != nil {
		return err
	}
	// Stored settings come from those who were allowed to store them.
	isStored := s.initial == nil
	if err := d.Allow(isStored || c.IsSuperuser(s.CurrentRole(s.Current()))); err != nil {
		return err
	}
	switch {
	case d.Name == Role || d.Name == SessionAuthorization:
		return s.setRole(c, d.Name, value, local)
	case isTransactionMode(d.Name):
		return s.setTransactionMode(d.Name, value)
	}
	return s.assign(name, value, local)
}

// Reset gives a setting its initial value.
func (s *State) Reset(c *catalog.Catalog, name string, local bool) error {
	return s.Set(c, name, s.initial.Get(name), local)
}

// ResetAll resets all but the session's roles and the transaction's modes.
func (s *State) ResetAll() (err error) {
	for _, name := range s.Current().Changed() {
		isRole := name == Role || name == SessionAuthorization || name == IsSuperuser
		if !isRole && !isTransactionMode(name) {
			err = cmp.Or(err, s.assign(name, s.initial.Get(name), false))
		}
	}
	return err
}

// assign changes a setting without asking who may.
func (s *State) assign(name, value string, local bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current, err := s.current.With(name, value)
	if err != nil {
		return err
	}
	kept := s.kept
	switch {
	case local:
	case kept == s.current:
		kept = current
	default:
		if kept, err = kept.With(name, current.Get(name)); err != nil {
			return err
		}
	}
	s.Saved = Saved{current: current, kept: kept}
	return nil
}

// SessionUser returns session_user under the given settings.
func (s *State) SessionUser(values *Values) catalog.OID {
	return s.roleNamed(values.Get(SessionAuthorization))
}

// ActingAs returns the role that stands in for the session's, or zero.
func (s *State) ActingAs() catalog.OID { return s.actingAs }

// CurrentRole returns the role whose privileges count under the given settings.
func (s *State) CurrentRole(values *Values) catalog.OID {
	if s.actingAs != 0 {
		return s.actingAs
	}
	if name := values.Get(Role); name != "none" {
		return s.roleNamed(name)
	}
	return s.SessionUser(values)
}

func (s *State) roleNamed(name string) catalog.OID {
	found, _ := s.roles.Load(name)
	role, _ := found.(catalog.OID)
	return role
}

// setRole is SET ROLE or SET SESSION AUTHORIZATION, whichever setting names.
func (s *State) setRole(c *catalog.Catalog, setting, name string, local bool) error {
	if s.actingAs != 0 {
		return pgerr.New(pgerr.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, setting)
	}
	oid, err := s.roleToBecome(c, setting, name)
	if err != nil {
		return err
	}
	s.roles.Store(name, oid)
	superuser := "off"
	if c.IsSuperuser(oid) {
		superuser = "on"
	}
	return cmp.Or(
		s.assign(Role, "none", local), // a new session user starts in its own role
		s.assign(setting, name, local),
		s.assign(IsSuperuser, superuser, local),
	)
}

// roleToBecome checks that the session may take on the named role.
func (s *State) roleToBecome(c *catalog.Catalog, setting, name string) (catalog.OID, error) {
	user := s.Current().Get(SessionAuthorization)
	if setting == Role && name == "none" {
		if role := c.Role(user); role != nil {
			return role.OID, nil
		}
		return 0, nil // the session's user has been dropped or renamed
	}
	role := c.Role(name)
	switch {
	case role == nil:
		return 0, pgerr.New(pgerr.InvalidParameterValue, `role "%s" does not exist`, name)
	case setting == Role && !c.MayBecome(s.roleNamed(user), role.OID):
		return 0, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set role "%s"`, name)
	case setting == SessionAuthorization && role.OID != s.login && !c.IsSuperuser(s.login):
		return 0, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, name)
	}
	return role.OID, nil
}
