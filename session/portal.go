package session

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const allRows = math.MaxInt64

// arguments are the values of a statement's parameters.
type arguments struct {
	types  []types.T
	values []types.Value
}

// portal is a statement with its arguments, which runs as its rows are fetched. A cursor is one too.
type portal struct {
	prepared *Prepared
	args     arguments
	layout   Layout
	// result is nil until the portal starts.
	result *result
	reader
	// position is the number of the current row: 0 before the first, and one more than the last after it.
	position int64
	atEnd    bool

	// depth is the number of savepoints under which it was made.
	depth                int
	hold, scroll, binary bool
	// committed is set once a held cursor has outlived its transaction.
	committed bool
	// failed is set once its statement has raised an error, after which its rows are lost.
	failed bool
}

func (s *Session) closePortals(chosen func(*portal) bool) {
	for name, p := range s.portals {
		if chosen(p) {
			s.ClosePortal(name)
		}
	}
}

// ClosePortal frees the named portal, if there is one.
func (s *Session) ClosePortal(name string) {
	if p := s.portals[name]; p != nil {
		s.mu.Lock()
		delete(s.portals, name)
		s.mu.Unlock()
		p.close()
	}
}

// holdCursors closes a transaction's portals, and reads to their end those that outlive it.
func (s *Session) holdCursors() error {
	s.closePortals(func(p *portal) bool { return !p.hold })
	for _, p := range s.portals {
		if err := p.materialize(s.engine.memory); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) addPortal(name string, p *portal) error {
	if name == "" {
		s.ClosePortal(name)
	} else if s.portals[name] != nil {
		return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p.depth, s.portals[name] = len(s.txn.savepoints), p
	return nil
}

func (s *Session) portal(name, what string) (*portal, error) {
	if p := s.portals[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `%s "%s" does not exist`, what, name)
}

// start runs a portal's statement up to its first row.
func (s *Session) start(p *portal) (err error) {
	if p.result, err = s.run(p.prepared.statement, p.args); err != nil {
		p.result = nil
		return err
	}
	p.rows = p.result.rows
	if !sameFields(p.result.fields, p.layout.Fields) {
		return errResultChanged()
	}
	return nil
}

func sameFields(a, b []bind.Field) bool {
	return slices.EqualFunc(a, b, func(a, b bind.Field) bool { return a.Name == b.Name && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod })
}

// send gives the client up to limit of a portal's rows.
func (s *Session) send(p *portal, limit int64) (int64, error) {
	if p.rows == nil {
		return 0, nil
	}
	format := s.view().Format()
	return p.advance(limit, func(batch *vector.Batch, from, to int) error {
		if !p.result.returnsRows {
			return nil
		}
		return s.client.Rows(p.layout, batch, from, to, format)
	})
}

// advance moves forward by up to limit rows. A portal that cannot go back frees its rows at their end.
func (p *portal) advance(limit int64, emit func(batch *vector.Batch, from, to int) error) (int64, error) {
	if p.failed {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor cannot be run after it has failed")
	}
	if e := p.running(); e != nil && limit != allRows {
		e.run.Pace()
	}
	count, err := p.read(limit, emit)
	p.position, p.failed = p.position+count, err != nil
	if count < limit && !p.atEnd {
		p.atEnd = true
		p.position++
	}
	if p.atEnd && !p.scroll {
		p.close()
	}
	return count, err
}

// cursorUses reports whether an open portal of this session is reading a relation.
func (s *Session) cursorUses(relation catalog.OID) bool {
	for _, p := range s.portals {
		if e := p.running(); e != nil && slices.ContainsFunc(e.planned.bound.Uses, func(u *bind.Use) bool { return u.Object.Head().OID == relation }) {
			return true
		}
	}
	return false
}
