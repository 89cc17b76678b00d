package subscriptions

import (
	"slices"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// detachMoved detaches what the source has. It comes before all else, since another table may have taken the bound.
func (m *mirror) detachMoved() {
	for _, entry := range m.sub.Tables {
		t := m.source.Table(entry.Source.OID)
		if t == nil || !t.Published {
			continue
		}
		local := m.e.Catalog().Table(entry.Table)
		for level, was := range entry.Source.Places {
			if local.PartitionOf == 0 {
				break
			}
			parent := m.e.Catalog().Table(local.PartitionOf)
			if level >= len(t.Places) || t.Places[level] != was {
				m.exec(t, "ALTER TABLE "+m.nameOf(parent)+" DETACH PARTITION "+m.nameOf(local))
				break
			}
			local = parent
		}
	}
}

// attach gives a table the place that it has got at the source. It is copied
// again if it may be, since the changes on their way need not fit the bound.
func (m *mirror) attach(entry *catalog.SubscribedTable, t *publisher.Table) {
	local := m.e.Catalog().Table(entry.Table)
	for _, place := range t.Places {
		if local.PartitionOf == 0 {
			parent := m.ensureParent(t, m.source.Table(place.Parent))
			m.exec(t, "ALTER TABLE "+m.nameOf(parent)+" ATTACH PARTITION "+m.nameOf(local)+" "+place.Bound)
			m.tryCopyAgain(entry)
		}
		local = m.e.Catalog().Table(m.e.Catalog().Table(local.OID).PartitionOf)
	}
}

// Exchange has subscriptions feed, of two tables that have swapped their names, the one that now has the name.
func Exchange(e *object.Env, a, b catalog.OID) {
	other := map[catalog.OID]catalog.OID{a: b, b: a}
	for _, s := range catalog.All[*catalog.Subscription](e.Catalog()) {
		if !slices.ContainsFunc(s.Tables, func(t catalog.SubscribedTable) bool { return other[t.Table] != 0 }) {
			continue
		}
		pgerr.Check(e.Txn.LockTable(e.Ctx, s.OID, storage.ShareUpdateExclusive, storage.Wait))
		if s = catalog.Get[*catalog.Subscription](e.Catalog(), s.OID); s == nil {
			continue
		}
		s = catalog.Clone(s)
		s.Revision++
		for i := range s.Tables {
			if entry := &s.Tables[i]; other[entry.Table] != 0 {
				entry.Table = other[entry.Table]
				entry.HadRows = true
			}
		}
		e.Put(s)
	}
}
