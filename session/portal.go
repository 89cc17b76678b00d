package session

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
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

// formats spells out the protocol's list of formats, which may have one for all or none.
func formats(codes []int16, n int, what string) ([]bool, error) {
	if len(codes) == 0 {
		return nil, nil
	}
	if len(codes) != 1 && len(codes) != n {
		return nil, pgerr.New(pgerr.ProtocolViolation, "bind message has %d %s formats but needs %d", len(codes), what, n)
	}
	binary := make([]bool, n)
	for i := range binary {
		code := codes[i%len(codes)]
		if binary[i] = code == 1; code != 0 && code != 1 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return binary, nil
}

// Bind makes a portal of a prepared statement. A nil parameter is NULL.
func (s *Session) Bind(name, statementName string, params [][]byte, paramFormats, resultFormats []int16) error {
	return s.command(func() error {
		prepared, err := s.findPrepared(statementName)
		if err != nil {
			return err
		}
		if len(params) != len(prepared.Params) {
			return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
				len(params), statementName, len(prepared.Params))
		}
		if err := s.admit(prepared.statement); err != nil {
			return err
		}
		if err := s.revalidate(prepared); err != nil {
			return err
		}
		p := &portal{prepared: prepared, layout: Layout{Fields: prepared.Fields}, args: arguments{types: prepared.Params}}
		if p.args.values, err = s.readParams(prepared.Params, params, paramFormats); err != nil {
			return err
		}
		if prepared.ReturnsRows {
			if p.layout.Binary, err = formats(resultFormats, len(prepared.Fields), "result"); err != nil {
				return err
			}
		}
		if err := s.addPortal(name, p); err != nil || name == "" || prepared.statement == nil || prepared.statement.Node.GetSelectStmt() == nil {
			return err
		}
		// A named portal may wait while other statements run, and must not see their changes.
		return s.start(p)
	})
}

func (s *Session) readParams(ts []types.T, params [][]byte, codes []int16) ([]types.Value, error) {
	binary, err := formats(codes, len(params), "parameter")
	if err != nil || len(params) == 0 {
		return nil, err
	}
	values, format := make([]types.Value, len(params)), s.view().Format()
	for i, data := range params {
		v := types.Null
		switch {
		case data == nil:
		case binary != nil && binary[i]:
			v, err = ts[i].Decode(nil, data, format)
		default:
			if err = types.CheckUTF8(data); err == nil {
				v, err = ts[i].Parse(nil, data, format)
			}
		}
		if err != nil {
			return nil, pgerr.From(err).Where("portal parameter $%d", i+1)
		}
		values[i] = v.Clone()
	}
	return values, nil
}

// DescribePortal returns the columns of a portal, and whether it yields rows.
func (s *Session) DescribePortal(name string) (layout Layout, returnsRows bool, err error) {
	err = s.command(func() error {
		p, err := s.portal(name, "portal")
		if err == nil {
			layout, returnsRows = p.layout, p.prepared.ReturnsRows
		}
		return err
	})
	return layout, returnsRows, err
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

// Execute sends up to limit rows of a portal, or all if that is zero, and reports whether it may have more.
func (s *Session) Execute(name string, limit int64) (suspended bool, err error) {
	if limit <= 0 {
		limit = allRows
	}
	err = s.command(func() error {
		p, err := s.portal(name, "portal")
		if err != nil {
			return err
		}
		st := p.prepared.statement
		if st == nil {
			s.client.Complete("")
			return nil
		}
		if err := s.admit(st); err != nil {
			return err
		}
		s.noteActivity(st.Source)
		defer s.timed(st)()
		if p.result == nil {
			err = s.start(p)
		} else if !p.result.returnsRows {
			err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
		}
		if err == nil && p.result.writes && limit != allRows {
			err = p.materialize(s.engine.memory)
		}
		var sent int64
		if err == nil {
			sent, err = s.send(p, limit)
		}
		if err != nil {
			s.ClosePortal(name)
			return err
		}
		if s.txn != nil && s.txn.queried {
			s.txn.block = true // what follows before Sync shares a transaction with it
		}
		if suspended = sent == limit; !suspended {
			s.client.Complete(p.result.tag(sent))
		}
		return nil
	})
	return suspended, err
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
	count, err := p.read(limit, emit)
	if p.position += count; count < limit && !p.atEnd {
		p.atEnd = true
		p.position++
	}
	if p.atEnd && !p.scroll {
		p.close()
	}
	return count, err
}
