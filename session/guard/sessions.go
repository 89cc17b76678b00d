package guard

import (
	"slices"
	"time"

	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/lock"
)

// Activity describes a session. Everyone may know its first five fields.
type Activity struct {
	PID            uint32
	Database, Role catalog.OID
	Application    string
	// Worker is the kind of a session that has no client.
	Worker string
	// Hidden says that the remaining fields are withheld.
	Hidden bool

	// Address is the client's host and port, and empty on a Unix socket.
	Address      string
	State, Query string
	Encryption   Encryption
	Admission    admission.State
	// Progress is that of the statement, while the State is active.
	Progress     stats.Progress
	AwaitsClient bool
	// SpillBytes and SpillFiles measure its temporary files.
	SpillBytes, SpillFiles int64

	Connected, TransactionStart, QueryStart, StateChange time.Time
}

// Encryption describes a connection's TLS. It is the zero value without TLS.
type Encryption struct {
	Version, Cipher string
	Bits            int
}

// Activities describes all sessions, and in full those of roles whose privileges the role has.
func (g *Guard) Activities() []Activity {
	all := g.session.Activities()
	for i, a := range all {
		if !g.mayWatch(a.Role) {
			all[i] = Activity{PID: a.PID, Database: a.Database, Role: a.Role, Application: a.Application, Worker: a.Worker, Hidden: true}
		}
	}
	return all
}

// OwnActivity describes the session itself, whatever role it has taken on.
func (g *Guard) OwnActivity() Activity {
	own, _ := g.activityOf(g.session.PID)
	return own
}

func (g *Guard) activityOf(pid uint32) (_ Activity, exists bool) {
	all := g.session.Activities()
	if at := slices.IndexFunc(all, func(a Activity) bool { return a.PID == pid }); at >= 0 {
		return all[at], true
	}
	return Activity{}, false
}

// Signal cancels a session's statement, or ends that session.
func (g *Guard) Signal(pid uint32, terminate bool) (exists bool, _ error) {
	target, exists := g.activityOf(pid)
	if !exists {
		return false, nil
	}
	if err := MaySignal(g.catalog(), g.session.Role, target); err != nil {
		return true, err
	}
	g.session.Signal(pid, terminate)
	return true, nil
}

// MaySignal refuses to let a role disturb the session of one whose privileges it lacks.
func MaySignal(c *catalog.Catalog, role catalog.OID, a Activity) error {
	if !c.ActsAs(role, a.Role) && !c.ActsAs(role, catalog.SignalBackend) || c.IsSuperuser(a.Role) && !c.IsSuperuser(role) {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to signal process %d", a.PID)
	}
	return nil
}

// Lock is a lock that a session holds or waits for. As in PostgreSQL, everyone may know of it. It names no row.
type Lock struct {
	lock.Entry
	// IsRelation says that the locked object is a relation, and Database whose that is.
	IsRelation bool
	Database   catalog.OID
}

// Locks lists the locks of all sessions.
func (g *Guard) Locks() (locks []Lock) {
	all := g.session.Txn.Catalog()
	for _, entry := range g.session.Txn.Store().Locks().List() {
		l := Lock{Entry: entry}
		if entry.Row {
			l.Resource = lock.Resource{Object: entry.Resource.Object}
		}
		if o := all.Object(entry.Resource.Object); o != nil {
			l.IsRelation, l.Database = catalog.NameOf(o).Namespace == catalog.Relations, o.Head().Database
		}
		locks = append(locks, l)
	}
	return locks
}

// BlockingPIDs returns the sessions for which one waits.
func (g *Guard) BlockingPIDs(pid uint32) []uint32 { return g.session.Txn.Store().BlockingPIDs(pid) }

// ResourceStatus describes the work in a resource queue or group. It has only totals, which everyone may know.
func (g *Guard) ResourceStatus(class *catalog.ResourceClass) admission.Status {
	return g.session.Pool.Status(class)
}
