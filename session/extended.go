package session

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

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
		binary[i] = code == 1
		if code != 0 && code != 1 {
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
		s.noteActivity(prepared.listed.Text)
		defer s.limitTime()() // binding anew may wait for a lock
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
		if err := s.addPortal(name, p); err != nil {
			return err
		}
		// A named portal may wait while other statements run, and must not see their changes.
		if name != "" && prepared.statement != nil && prepared.statement.Node.GetSelectStmt() != nil {
			return s.start(p)
		}
		return nil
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
		suspended = sent == limit
		if !suspended {
			s.client.Complete(p.result.tag(sent))
		}
		return nil
	})
	return suspended, err
}

// Prepare parses a statement. A parameter's OID is zero, or missing, if its type is to be inferred.
func (s *Session) Prepare(name, sql string, oids []uint32) error {
	return s.command(func() error {
		if name == "" {
			s.CloseStatement(name)
		}
		s.begin()
		s.noteActivity(sql)
		declared, err := s.declaredTypes(oids)
		if err != nil {
			return err
		}
		statements, err := s.parse(sql, declared)
		switch {
		case err != nil:
			return err
		case len(statements) > 1:
			return pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
		case len(statements) == 0:
			return s.addPrepared(name, &Prepared{})
		}
		return s.prepare(name, statements[0], declared, false)
	})
}

func (s *Session) declaredTypes(oids []uint32) ([]types.T, error) {
	declared := slices.Repeat([]types.T{types.Unknown}, len(oids))
	for i, oid := range oids {
		if oid == 0 {
			continue
		}
		t, ok := s.txn.Catalog().Within(s.database.OID).Type(types.OID(oid))
		if !ok || t.Parse == nil {
			return nil, pgerr.Unsupported("a parameter of the type with OID %d", oid)
		}
		declared[i] = t
	}
	return declared, nil
}

// DescribeStatement returns the named prepared statement.
func (s *Session) DescribeStatement(name string) (p *Prepared, err error) {
	err = s.command(func() error {
		if p, err = s.findPrepared(name); err != nil || !p.ReturnsRows {
			return err
		}
		if err := s.admit(p.statement); err != nil {
			return err
		}
		defer s.limitTime()()
		return s.revalidate(p)
	})
	return p, err
}
