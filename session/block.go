package session

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// endsFailure reports whether a statement may run in a failed transaction.
func endsFailure(n *pg.Node) bool {
	return slices.Contains([]pg.TransactionStmtKind{
		pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO,
	}, n.GetTransactionStmt().GetKind())
}

func (s *Session) inBlock() bool { return s.txn.explicit || s.txn.block }

func errNeedsBlock(what string) *pgerr.Error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", what)
}

// outsideBlock refuses a statement that cannot be rolled back with others.
func (s *Session) outsideBlock(what string) error {
	if s.inBlock() {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", what)
	}
	return nil
}

func (s *Session) transactionStatement(n *pg.TransactionStmt) (tag string, err error) {
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		return "BEGIN", s.beginBlock(n.Options)
	case pg.TransactionStmtKind_TRANS_STMT_START:
		return "START TRANSACTION", s.beginBlock(n.Options)
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		return s.endBlock("COMMIT", n.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return s.endBlock("ROLLBACK", n.Chain)
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		if !s.txn.explicit {
			return "", errNeedsBlock("SAVEPOINT")
		}
		s.txn.savepoints = append(s.txn.savepoints, savepoint{n.SavepointName, s.txn.Savepoint(), s.savedSettings()})
		return "SAVEPOINT", nil
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		at, err := s.findSavepoint("RELEASE SAVEPOINT", n.SavepointName)
		if err == nil {
			s.txn.savepoints = s.txn.savepoints[:at]
			for _, p := range s.portals {
				p.depth = min(p.depth, at)
			}
		}
		return "RELEASE", err
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		at, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", n.SavepointName)
		if err == nil {
			s.undo(at + 1)
			s.txn.failed = false
		}
		return "ROLLBACK", err
	}
	return "", pgerr.Unsupported("two-phase commit")
}

func (s *Session) beginBlock(modes []*pg.Node) error {
	if s.txn.explicit {
		s.notify("WARNING", pgerr.New(pgerr.ActiveSQLTransaction, "there is already a transaction in progress"))
	}
	s.txn.explicit = true
	return s.setModes("", modes, true)
}

func (s *Session) endBlock(tag string, chain bool) (_ string, err error) {
	if !s.txn.explicit {
		if chain {
			return "", errNeedsBlock(tag + " AND CHAIN")
		}
		s.notify("WARNING", pgerr.New(pgerr.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	modes := s.values()
	if s.txn.failed || tag == "ROLLBACK" {
		tag = "ROLLBACK"
		s.rollback()
	} else if err := s.commit(); err != nil {
		return "", err
	}
	if chain {
		s.begin()
		s.txn.explicit = true
		for name := range transactionSettings {
			err = cmp.Or(err, s.assign(name, modes.Get(name), true))
		}
	}
	return tag, err
}

func (s *Session) findSavepoint(what, name string) (int, error) {
	if !s.txn.explicit {
		return 0, errNeedsBlock(what)
	}
	for at, sp := range slices.Backward(s.txn.savepoints) {
		if sp.name == name {
			return at, nil
		}
	}
	return 0, pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, name)
}
