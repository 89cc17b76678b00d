package session

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/notify"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// RunUtility lists the statements that work on the session's own state. Package ddl has all the others.
func (h host) RunUtility(f *frame.Frame, st *frame.Statement) (*frame.Result, error) {
	switch n := st.Node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return frame.Done(h.transactions.runStatement(f, n.TransactionStmt))
	case *pg.Node_VariableSetStmt:
		return frame.Done(h.set(f, n.VariableSetStmt))
	case *pg.Node_VariableShowStmt:
		return show(f.Settings(), n.VariableShowStmt)
	case *pg.Node_ExplainStmt:
		return f.Explain(st, h.prepared.resolveExecute)
	case *pg.Node_CopyStmt:
		return frame.Done(h.copy(f, n.CopyStmt, st.RejectLimit))
	case *pg.Node_PrepareStmt:
		return frame.Done("PREPARE", h.prepared.runPrepare(f, st, n.PrepareStmt))
	case *pg.Node_ExecuteStmt:
		return h.prepared.runExecute(f, n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return frame.Done(h.prepared.runDeallocate(n.DeallocateStmt))
	case *pg.Node_DeclareCursorStmt:
		return frame.Done("DECLARE CURSOR", h.portals.runDeclare(f, st, h.transactions.current))
	case *pg.Node_FetchStmt:
		return h.portals.runFetch(f, n.FetchStmt, h.transactions.current)
	case *pg.Node_ClosePortalStmt:
		return frame.Done(h.portals.runClose(n.ClosePortalStmt))
	case *pg.Node_DiscardStmt:
		tag := "DISCARD " + strings.TrimPrefix(n.DiscardStmt.Target.String(), "DISCARD_")
		return frame.Done(tag, h.discard(f, n.DiscardStmt.Target))
	case *pg.Node_UnlistenStmt:
		h.backend.Notifications.Unlisten(n.UnlistenStmt.Conditionname)
		return frame.Done("UNLISTEN", nil)
	case *pg.Node_ListenStmt:
		h.backend.Notifications.Listen(n.ListenStmt.Conditionname)
		return frame.Done("LISTEN", nil)
	case *pg.Node_NotifyStmt:
		message := notify.Message{Sender: h.PID(), Channel: n.NotifyStmt.Conditionname, Payload: n.NotifyStmt.Payload}
		return frame.Done("NOTIFY", h.backend.Notifications.Notify(message))
	}
	return frame.Done(h.runDDL(f, st))
}

func (h host) runDDL(f *frame.Frame, st *frame.Statement) (tag string, err error) {
	command, err := ddl.Describe(st.Statement)
	if err != nil {
		return "", err
	}
	if err := h.transactions.current.allow(f, command); err != nil {
		return "", err
	}
	if st.Node.GetCreateTableAsStmt().GetQuery().GetExecuteStmt() != nil {
		if st, err = h.prepared.resolveCreateAsExecute(f, st); err != nil {
			return "", err
		}
	}
	if tag, err = f.RunDDL(st); err != nil {
		return "", err
	}
	if command.Alone {
		return tag, h.transactions.commit(f)
	}
	return tag, nil
}

// allow checks that a command may run in the transaction.
func (t *transaction) allow(f *frame.Frame, command ddl.Command) error {
	if command.Alone {
		if err := t.requireAlone(f, command.Tag); err != nil {
			return err
		}
	}
	if command.InBlock && !t.inBlock(f) {
		return errNeedsBlock(command.Tag)
	}
	if command.ReadOnly {
		return nil
	}
	return f.RequireWritable(command.Tag)
}

// requireAlone refuses a statement that cannot be rolled back with others.
func (t *transaction) requireAlone(f *frame.Frame, what string) error {
	switch {
	case f.InFunction():
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot be executed from a function", what)
	case t.inBlock(f):
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", what)
	}
	return nil
}

func (h host) discard(f *frame.Frame, what pg.DiscardMode) error {
	switch what {
	case pg.DiscardMode_DISCARD_ALL:
		return h.discardAll(f)
	case pg.DiscardMode_DISCARD_SEQUENCES:
		h.backend.Sequences.Forget()
	case pg.DiscardMode_DISCARD_TEMP:
		return discardTemp(f)
	}
	return nil // DISCARD PLANS: a plan is checked before each use
}

func (h host) discardAll(f *frame.Frame) error {
	if err := h.transactions.current.requireAlone(f, "DISCARD ALL"); err != nil {
		return err
	}
	h.portals.closeNamed()
	h.prepared.closeNamed()
	h.backend.AdvisoryLocks.ReleaseAll()
	h.backend.Notifications.Unlisten("")
	h.backend.Sequences.Forget()
	return cmp.Or(
		h.settings.Reset(f.Txn().Catalog(), settings.SessionAuthorization, false),
		h.settings.ResetAll(),
		discardTemp(f),
	)
}

func discardTemp(f *frame.Frame) error {
	schema := f.TempSchema()
	if schema == nil {
		return nil
	}
	return ddl.Purge(f.Context(), f.Txn().Txn, schema)
}
