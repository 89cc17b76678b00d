package session

import (
	"context"

	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/sql/catalog"
)

// changesChannel is where the server names each keyed table and incremental view that a commit has changed.
const changesChannel = "gpgo_changes"

// Notifications takes those that the client has yet to be sent, of which there are none within a
// transaction. If it listens, the context that it also returns ends when another arrives.
func (s *Session) Notifications() ([]notify.Message, context.Context) {
	if s.transactions.current != nil {
		return nil, nil
	}
	return s.backend.Notifications.Receive()
}

// announceChanges tells the listeners who may read them of the tables that a transaction has changed.
func (m *transactionManager) announceChanges(committed *transaction) {
	endpoint := m.backend.Notifications
	if !endpoint.IsHeard(changesChannel) {
		return
	}
	all := m.backend.Server.Store.Catalog()
	for _, oid := range committed.ChangedTables() {
		table := all.Table(oid)
		if table == nil || table.Keyed == nil && !table.IsIncremental() {
			continue
		}
		name := all.Object(table.Schema).Head().Name + "." + table.Name
		endpoint.Announce(notify.Message{Sender: m.backend.PID, Channel: changesChannel, Payload: name}, func(role catalog.OID) bool {
			return all.Require(role, table, catalog.PrivSelect, nil) == nil && !all.IsSecured(table, role)
		})
	}
}
