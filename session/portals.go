package session

import (
	"context"
	"sync"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// portals are a session's. The protocol's unnamed one has the empty name.
type portals struct {
	backend    *frame.Backend
	interrupts *interrupts

	// mu guards changes to byName, and list, which any segment may call.
	mu     sync.Mutex
	byName map[string]*portal
	// unnamed counts the names that it has made up.
	unnamed int
}

// space is for the rows that a portal of the given transaction keeps.
func (ps *portals) space(txn *transaction) bufferSpace {
	return bufferSpace{memory: ps.backend.Account.Budget(), spill: txn.SpillDir(), interrupted: ps.interrupts.cause}
}

// add makes a portal part of a transaction. Only the unnamed one may be replaced,
// and only it does not keep its statement, which the prepared statement has paid for.
func (ps *portals) add(ctx context.Context, name string, p *portal, txn *transaction) error {
	if name == "" {
		ps.close(name)
	} else if ps.byName[name] != nil {
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	if name != "" && p.prepared.statement != nil {
		if err := ps.backend.Keep(ctx, p.prepared.statement); err != nil {
			return err
		}
	}
	p.savepointDepth = len(txn.savepoints)
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.byName[name] = p
	return nil
}

// find calls it by the given noun in an error: "portal" in the protocol, and "cursor" in SQL.
func (ps *portals) find(name, noun string) (*portal, error) {
	if p := ps.byName[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `%s "%s" does not exist`, noun, name)
}

func (ps *portals) close(name string) {
	p := ps.byName[name]
	if p == nil {
		return
	}
	ps.mu.Lock()
	delete(ps.byName, name)
	ps.mu.Unlock()
	p.close() // outside the lock, as it waits for segments that may be in list
	p.argsMemory.Release()
	if name != "" && p.prepared.statement != nil {
		ps.backend.Drop(p.prepared.statement)
	}
}

// drop closes a portal at a statement's request, unless something is running it.
func (ps *portals) drop(name string) error {
	switch p, err := ps.find(name, "cursor"); {
	case err != nil:
		return err
	case p.pinned:
		return pgerr.New(pgerr.InvalidCursorState, `cannot drop pinned portal "%s"`, name)
	case p.active:
		return pgerr.New(pgerr.InvalidCursorState, `cannot drop active portal "%s"`, name)
	}
	ps.close(name)
	return nil
}

func (ps *portals) closeIf(chosen func(name string, p *portal) bool) {
	for name, p := range ps.byName {
		if chosen(name, p) {
			ps.close(name)
		}
	}
}

func (ps *portals) closeNamed() {
	ps.closeIf(func(name string, p *portal) bool { return name != "" && !p.pinned && !p.active })
}

// prepareCommit closes a transaction's portals, and reads to their end those that outlive it.
func (ps *portals) prepareCommit(txn *transaction) error {
	ps.closeIf(func(_ string, p *portal) bool { return !p.hold })
	for _, p := range ps.byName {
		if err := p.keepRows(ps.space(txn)); err != nil {
			return err
		}
	}
	return nil
}

// holdPinned lets the cursors of a procedure's loops outlive the transaction, however it ends.
func (ps *portals) holdPinned(txn *transaction) error {
	for _, p := range ps.byName {
		if !p.pinned || p.committed {
			continue
		}
		if p.result.RunsToEnd {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cannot perform transaction commands inside a cursor loop that is not read-only")
		}
		if err := p.keepRows(ps.space(txn)); err != nil {
			return err
		}
		p.hold, p.committed = true, true
	}
	return nil
}

// markCommitted keeps later rollbacks from closing the portals that are open.
func (ps *portals) markCommitted() {
	for _, p := range ps.byName {
		p.committed = true
	}
}

// releaseSavepoints hands the portals of released savepoints to the last of those that remain.
func (ps *portals) releaseSavepoints(remaining int) {
	for _, p := range ps.byName {
		p.savepointDepth = min(p.savepointDepth, remaining)
	}
}

// use reports whether a portal that is still running uses a relation.
func (ps *portals) use(relation catalog.OID) bool {
	for _, p := range ps.byName {
		if e := p.running(); e != nil && e.Uses(relation) {
			return true
		}
	}
	return false
}

// list returns the rows of pg_cursors.
func (ps *portals) list() []system.Statement {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return listNamed(ps.byName, func(p *portal) system.Statement {
		row := p.prepared.listed
		row.Cursor = true
		row.Hold = p.hold
		row.Scroll = p.scroll
		row.Binary = p.binary
		return row
	})
}
