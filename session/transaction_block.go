package session

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// endsFailure reports whether a statement may run in a failed transaction.
func endsFailure(n *pg.Node) bool {
	switch n.GetTransactionStmt().GetKind() {
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT,
		pg.TransactionStmtKind_TRANS_STMT_ROLLBACK,
		pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return true
	}
	return false
}

func errNeedsBlock(what string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", what)
}

// runStatement runs BEGIN, COMMIT, ROLLBACK and the statements of savepoints.
func (m *transactionManager) runStatement(f *frame.Frame, n *pg.TransactionStmt) (tag string, err error) {
	if f.InFunction() {
		// It would end or undo the transaction under the statement that is waiting.
		return "", pgerr.Unsupported("transaction control by an SQL statement in a routine").
			Hint("Use an EXCEPTION block, or PL/pgSQL's own COMMIT and ROLLBACK.")
	}
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return "BEGIN", m.beginBlock(n.Options)
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return "START TRANSACTION", m.beginBlock(n.Options)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return m.endBlock(f, "COMMIT", n.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return m.endBlock(f, "ROLLBACK", n.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return "SAVEPOINT", m.addSavepoint(n.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		return "RELEASE", m.releaseSavepoint(n.SavepointName)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return "ROLLBACK", m.rollbackToSavepoint(n.SavepointName)
	}
	return "", pgerr.Unsupported("two-phase commit")
}

func (m *transactionManager) beginBlock(modes []*pg.Node) error {
	if m.current.explicit {
		m.notices.warn(pgerr.New(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	m.current.explicit = true
	return m.setModes("", modes, true)
}

// setModes applies ISOLATION LEVEL, READ ONLY and their kin to the settings whose names start with prefix.
func (m *transactionManager) setModes(prefix string, modes []*pg.Node, local bool) error {
	for _, n := range modes {
		mode := n.GetDefElem()
		if err := m.settings.Set(m.current.Catalog(), prefix+mode.Defname, settings.Argument(mode.Arg), local); err != nil {
			return err
		}
	}
	return nil
}

// endBlock runs the command, COMMIT or ROLLBACK, and returns which it did.
func (m *transactionManager) endBlock(f *frame.Frame, command string, chain bool) (tag string, err error) {
	if !m.current.explicit {
		if chain {
			return "", errNeedsBlock(command + " AND CHAIN")
		}
		m.notices.warn(pgerr.New(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	modes := m.settings.Current()
	if m.current.Failed {
		command = "ROLLBACK"
	}
	if command == "ROLLBACK" {
		m.rollback()
	} else if err := m.commit(f); err != nil {
		return "", err
	}
	if !chain {
		return command, nil
	}
	next := m.begin()
	next.explicit = true
	return command, m.settings.ChainTransaction(modes)
}

func (m *transactionManager) addSavepoint(name string) error {
	t := m.current
	if !t.explicit {
		return errNeedsBlock("SAVEPOINT")
	}
	m.setSavepoint(name, m.settings)
	return nil
}

func (m *transactionManager) releaseSavepoint(name string) error {
	at, err := m.current.findSavepoint("RELEASE SAVEPOINT", name)
	if err != nil {
		return err
	}
	m.release(at)
	return nil
}

func (m *transactionManager) rollbackToSavepoint(name string) error {
	at, err := m.current.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	m.undo(at + 1)
	m.current.Failed = false
	return nil
}

// findSavepoint returns the index of the newest one with the given name.
func (t *transaction) findSavepoint(command, name string) (int, error) {
	if !t.explicit {
		return 0, errNeedsBlock(command)
	}
	for at, savepoint := range slices.Backward(t.savepoints) {
		if savepoint.name == name {
			return at, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, name)
}
