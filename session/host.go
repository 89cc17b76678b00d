package session

import (
	"context"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// host is the session as its frames see it. It implements frame.Host.
type host struct{ *Session }

func (h host) Notify(severity string, message *pgerr.Error) { h.notices.send(severity, message) }

func (h host) Notice(ctx context.Context, message *pgerr.Error) {
	h.client.Notice(message)
	_ = h.client.Flush(ctx) // a statement that is stopped, or has lost its client, learns of that by ctx
}

func (h host) Await(cancel context.CancelCauseFunc) context.CancelCauseFunc {
	return h.interrupts.await(cancel)
}

func (h host) CatchCancel(cancel context.CancelCauseFunc) func(handled bool) {
	return h.interrupts.catch(cancel)
}

func (h host) CursorUses(relation catalog.OID) bool { return h.portals.use(relation) }

func (h host) Statements() []system.Statement { return append(h.prepared.list(), h.portals.list()...) }

func (h host) ExportSnapshot(snapshot *storage.Snapshot) string {
	return h.transactions.exportSnapshot(snapshot)
}

func (h host) Activities() []guard.Activity {
	var all []guard.Activity
	for _, s := range h.engine.liveSessions() {
		row := s.activity.get()
		row.PID = s.PID()
		row.Database = s.backend.Database.OID
		row.Role = s.backend.Login
		row.Application = s.settings.Current().Get("application_name")
		row.Admission = s.backend.Account.State()
		row.Progress = s.progress(row.Progress.Cost.SpilledBytes)
		row.AwaitsClient = s.client.IsAwaited()
		all = append(all, row)
	}
	return all
}

func (h host) Signal(pid uint32, terminate bool) {
	s := h.engine.session(pid)
	switch {
	case s == nil:
	case terminate:
		s.Terminate(ErrShutdown())
	default:
		s.Cancel()
	}
}
