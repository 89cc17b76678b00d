package storage

import (
	"maps"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
)

// A subscription's position is committed with the rows that it has brought, so that none is
// lost or applied twice. It is kept beside the catalog, a change of which would outdate every plan.

// position is how far one subscription has got in its source's log.
type position struct {
	subscription catalog.OID
	lsn          types.LSN
}

// SetPosition has the commit record a subscription's position. No savepoint takes that back.
func (t *Txn) SetPosition(subscription catalog.OID, lsn types.LSN) {
	t.position = &position{subscription, lsn}
}

// Position returns a subscription's durable position, or zero.
func (s *Store) Position(subscription catalog.OID) types.LSN {
	return s.published.Load().positions[subscription]
}

// setPosition forgets that of a subscription which is gone.
func (a *applier) setPosition(p position) {
	key := oidKey(positionPrefix, p.subscription)
	a.next.positions = maps.Clone(a.next.positions)
	if a.next.catalog.Object(p.subscription) == nil {
		a.log.Remove(key)
		delete(a.next.positions, p.subscription)
		return
	}
	a.log.Put(key, be.AppendUint64(nil, uint64(p.lsn)))
	lazymap.Set(&a.next.positions, p.subscription, p.lsn)
}

// Identity returns what tells this data directory from its backups.
func (s *Store) Identity() (string, error) {
	identity, err := s.identity()
	return identity.Directory, err
}
