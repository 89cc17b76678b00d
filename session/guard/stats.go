package guard

import (
	"slices"

	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/usage"
)

// mayWatch reports whether the role may see what another runs.
func (g *Guard) mayWatch(other catalog.OID) bool {
	return g.catalog().ActsAs(g.session.Role, other) || g.catalog().ActsAs(g.session.Role, catalog.ReadAllStats)
}

// StatementTotals returns those of every shape. Where the role may not watch, Text and QueryID are zero.
func (g *Guard) StatementTotals() ([]stats.Totals, stats.TotalsInfo) {
	all, info := g.session.Stats.Totals()
	for i := range all {
		if !g.mayWatch(all[i].Role) {
			all[i].Text, all[i].QueryID = "", 0
		}
	}
	return all, info
}

// History returns the past statements of the sessions that the role may watch.
// An error's message may quote a row, so only those who have the session's privileges get it.
func (g *Guard) History() []stats.Past {
	all := slices.DeleteFunc(g.session.Stats.History(), func(past stats.Past) bool { return !g.mayWatch(past.Login) })
	for i := range all {
		if !g.catalog().ActsAs(g.session.Role, all[i].Login) || !g.catalog().ActsAs(g.session.Role, all[i].Role) {
			all[i].Error = ""
		}
	}
	return all
}

// Samples has only totals of the whole server, which everyone may know.
func (g *Guard) Samples() []stats.Sample { return g.session.Stats.Samples() }

// Usage returns the counters of a table or an index. As in PostgreSQL, everyone in its database may know them.
func (g *Guard) Usage(oid catalog.OID) usage.Reading {
	if g.catalog().Table(oid) == nil && catalog.Get[*catalog.Index](g.catalog(), oid) == nil {
		return usage.Reading{}
	}
	return g.session.Txn.Store().Usage().Read(oid)
}

// DatabaseUsage returns each database's totals, which everyone may know.
func (g *Guard) DatabaseUsage() map[catalog.OID]usage.Reading {
	return g.session.Txn.Store().Usage().ReadDatabases()
}

// LastCommit returns its number, which everyone may know.
func (g *Guard) LastCommit() uint64 { return g.session.Txn.Store().LastCommit() }

func (g *Guard) mayReset() error {
	if !g.catalog().IsSuperuser(g.session.Role) {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to reset statistics")
	}
	return nil
}

// ResetStatementTotals is for superusers.
func (g *Guard) ResetStatementTotals(like stats.Key) error {
	if err := g.mayReset(); err != nil {
		return err
	}
	g.session.Stats.ResetTotals(like)
	return nil
}

// ResetUsage resets the counters of the session's database, or of one of its tables or indexes. It is for superusers.
func (g *Guard) ResetUsage(oid catalog.OID) error {
	if err := g.mayReset(); err != nil {
		return err
	}
	counters := g.session.Txn.Store().Usage()
	switch o := g.catalog().Object(oid).(type) {
	case *catalog.Table, *catalog.Index:
		counters.ResetRelation(o.Head())
	case *catalog.Database:
		if oid == g.session.Scope.Database.OID {
			counters.Reset(oid)
		}
	}
	return nil
}
