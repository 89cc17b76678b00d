package session

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/storage/usage"
)

// Startup is what a client asks for when it connects.
type Startup struct {
	User, Database string
	// Settings are pairs of a name and a value.
	Settings [][2]string
	// Address is the client's host and port, and empty on a Unix socket.
	Address string
	// Encryption is the zero value without TLS.
	Encryption guard.Encryption
}

// Verifier returns what a role's password is checked against, which is empty if it has
// expired. For a role that has none, or does not exist, hasPassword is false.
func (e *Engine) Verifier(user string) (verifier string, hasPassword bool) {
	role := e.Role(user)
	switch {
	case role == nil || role.Password == "":
		return "", false
	case role.ValidUntil != nil && *role.ValidUntil < datetime.FromTime(time.Now()):
		return "", true
	}
	return role.Password, true
}

// MayLogIn reports whether a role exists and has LOGIN.
func (e *Engine) MayLogIn(user string) bool {
	role := e.Role(user)
	return role != nil && role.Login
}

// Connect starts a session for a client that has been authenticated.
func (e *Engine) Connect(startup Startup, client Client) (*Session, error) {
	c := e.store.Catalog()
	role := c.Role(types.Clip(startup.User, types.MaxNameLen))
	database := c.Database(types.Clip(startup.Database, types.MaxNameLen))
	switch {
	case role == nil:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, startup.User)
	case !role.Login:
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, startup.User)
	case database == nil:
		return nil, errNoDatabase(startup.Database)
	case database.NoConnections:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `database "%s" is not currently accepting connections`, database.Name)
	case c.Require(role.OID, database, catalog.PrivConnect, nil) != nil:
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied for database "%s"`, database.Name).
			Detail("User does not have CONNECT privilege.")
	}
	s := e.newSession(client, database, role.OID)
	s.activity.row = guard.Activity{Address: startup.Address, Encryption: startup.Encryption, Connected: time.Now()}
	_, _ = rand.Read(s.Secret[:]) // it never fails
	err := s.settings.Start(c, settings.Stored(role, database), startup.Settings, s.notices.warn)
	if err == nil {
		err = e.register(s, role)
	}
	if err != nil {
		s.backend.Account.Close()
		return nil, err
	}
	s.settings.SetSessionID(s.PID())
	return s, nil
}

func errNoDatabase(name string) error {
	return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
}

// register gives a session its PID, if the limits on connections leave room for it.
func (e *Engine) register(s *Session, role *catalog.Role) error {
	database := s.backend.Database
	ofRole := func(other *Session) bool { return other.backend.Login == role.OID }
	inDatabase := func(other *Session) bool { return other.backend.Database.OID == database.OID }

	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.clients >= e.options.MaxSessions:
		return pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")
	case !role.Superuser && e.reaches(role.ConnectionLimit, ofRole):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	case !role.Superuser && e.reaches(database.ConnectionLimit, inDatabase):
		return pgerr.New(pgerr.TooManyConnections, `too many connections for database "%s"`, database.Name)
	case e.store.Catalog().Object(database.OID) == nil: // dropped since Connect found it
		return errNoDatabase(database.Name)
	}
	e.add(s)
	return nil
}

// add needs the engine's lock.
func (e *Engine) add(s *Session) {
	e.lastPID++
	s.backend.PID = e.lastPID
	s.backend.TempSchema = fmt.Sprint(catalog.TempSchemaAlias, "_", s.PID())
	e.sessions[s.PID()] = s
	if s.hasClient() {
		e.clients++
		metrics.Sessions.Inc()
		s.tally.Add(usage.Sessions, 1)
	}
}

func (s *Session) hasClient() bool {
	_, isWorker := s.client.(workerClient)
	return !isWorker
}

func (e *Engine) unregister(s *Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.sessions, s.PID())
	if s.hasClient() {
		e.clients--
		metrics.Sessions.Dec()
	}
}

// reaches reports whether the sessions that count have used up a limit, which may be nil.
func (e *Engine) reaches(limit *int, counts func(*Session) bool) bool {
	if limit == nil {
		return false
	}
	left := *limit
	for _, s := range e.sessions {
		if s.hasClient() && counts(s) {
			left--
		}
	}
	return left <= 0
}
