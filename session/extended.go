package session

import (
	"context"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// This file has the commands of the extended query protocol, in the order in which clients send them.

// Prepare parses a statement. A parameter's OID is zero, or missing, if its type is to be inferred.
func (s *Session) Prepare(name, sql string, oids []uint32) error {
	return s.command(func(ctx context.Context) (err error) {
		if name == "" {
			s.prepared.close(name)
		}
		txn := s.transactions.begin()
		s.activity.startQuery(sql)
		declared, err := declaredTypes(txn.Catalog(), s.backend.Database.OID, oids)
		if err != nil {
			return err
		}
		text, err := s.backend.ReserveText(ctx, sql)
		if err != nil {
			return err
		}
		defer text.Release()
		statements, err := s.backend.Parse(sql, declared)
		switch {
		case err != nil:
			return err
		case len(statements) > 1:
			return pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
		case len(statements) == 0:
			return s.prepared.add(ctx, name, &Prepared{})
		}
		if err := s.transactions.admit(ctx, statements[0]); err != nil {
			return err
		}
		s.warnOf(statements[0])
		f := s.newFrame(ctx, sql)
		defer f.Finish(&err)
		stopTimeout := s.startStatementTimeout() // binding may wait for a lock
		defer stopTimeout()
		text.Release() // the parser is done, and the tree is paid for as long as it is kept
		return s.prepared.prepare(f, name, statements[0], declared, false)
	})
}

// DescribeStatement returns the named prepared statement.
func (s *Session) DescribeStatement(name string) (p *Prepared, err error) {
	err = s.command(func(ctx context.Context) (err error) {
		p, err = s.prepared.find(name)
		if err != nil || !p.ReturnsRows {
			return err
		}
		if err := s.transactions.admit(ctx, p.statement); err != nil {
			return err
		}
		f := s.newFrame(ctx, p.listed.Text)
		defer f.Finish(&err)
		stopTimeout := s.startStatementTimeout()
		defer stopTimeout()
		return s.prepared.revalidate(f, p)
	})
	return p, err
}

// Bind makes a portal of a prepared statement. A nil parameter is NULL.
func (s *Session) Bind(name, statementName string, params [][]byte, paramFormats, resultFormats []int16) error {
	return s.command(func(ctx context.Context) (err error) {
		prepared, err := s.prepared.find(statementName)
		if err != nil {
			return err
		}
		if len(params) != len(prepared.Params) {
			return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
				len(params), statementName, len(prepared.Params))
		}
		if err := s.transactions.admit(ctx, prepared.statement); err != nil {
			return err
		}
		s.activity.startQuery(prepared.listed.Text)
		f := s.newFrame(ctx, prepared.listed.Text)
		defer f.Finish(&err)
		stopTimeout := s.startStatementTimeout()
		defer stopTimeout()

		if err := s.prepared.revalidate(f, prepared); err != nil {
			return err
		}
		p, err := bindPortal(f, prepared, params, paramFormats, resultFormats)
		if err != nil {
			return err
		}
		if err := s.portals.add(ctx, name, p, s.transactions.current); err != nil {
			return err
		}
		s.keepParameters(p)
		// A named portal may wait while other statements run, and must not see their changes.
		if name != "" && prepared.statement != nil && prepared.statement.Node.GetSelectStmt() != nil {
			return p.start(f)
		}
		return nil
	})
}

// DescribePortal returns the columns of a portal, and whether it yields rows.
func (s *Session) DescribePortal(name string) (description RowDescription, returnsRows bool, err error) {
	err = s.command(func(context.Context) error {
		p, err := s.portals.find(name, "portal")
		if err != nil {
			return err
		}
		description = p.description
		returnsRows = p.prepared.ReturnsRows
		return nil
	})
	return description, returnsRows, err
}

// Execute sends up to limit rows of a portal, or all if that is zero, and reports whether it may have more.
func (s *Session) Execute(name string, limit int64) (suspended bool, err error) {
	if limit <= 0 {
		limit = allRows
	}
	err = s.command(func(ctx context.Context) (err error) {
		p, err := s.portals.find(name, "portal")
		if err != nil {
			return err
		}
		st := p.prepared.statement
		if st == nil {
			s.client.Complete("")
			return nil
		}
		if err := s.transactions.admit(ctx, st); err != nil {
			return err
		}
		s.activity.startQuery(st.Source)
		f := s.newFrame(ctx, st.Source)
		defer f.Finish(&err)
		stopTimeout := s.startStatementTimeout()
		defer stopTimeout()

		sent, err := s.sendRecorded(f, name, p, limit)
		if err != nil {
			s.portals.close(name)
			return err
		}
		if txn := s.transactions.current; txn != nil && txn.Queried() {
			txn.implicitBlock = true // what follows before Sync shares a transaction with it
		}
		suspended = sent == limit
		if !suspended {
			s.client.Complete(p.result.CommandTag(sent))
		}
		return nil
	})
	return suspended, err
}

// sendRecorded is sendPortalRows, whose parts count as one statement.
func (s *Session) sendRecorded(f *frame.Frame, name string, p *portal, limit int64) (sent int64, err error) {
	var part record
	if p.record != nil {
		part, p.record = *p.record, nil
		part.resume()
	} else {
		part = s.beginRecord(p.prepared.statement)
	}
	defer func() {
		if failure := failureOf(f, &err, recover()); failure != nil {
			part.pause(0)
			part.finish(failure)
			return
		}
		part.pause(p.result.RowCount(sent))
		if sent == limit {
			p.record = new(part)
		} else {
			part.finish(nil)
		}
	}()
	return s.sendPortalRows(f, name, p, limit)
}

func (s *Session) sendPortalRows(f *frame.Frame, name string, p *portal, limit int64) (sent int64, err error) {
	if p.result == nil {
		if err := p.start(f); err != nil {
			return 0, err
		}
	} else if !p.result.ReturnsRows {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
	}
	if p.result.RunsToEnd && limit != allRows {
		if err := p.materialize(s.portals.space(s.transactions.current)); err != nil {
			return 0, err
		}
	}
	return p.send(f, s.client, limit)
}

// CloseStatement forgets the named prepared statement, if there is one.
func (s *Session) CloseStatement(name string) { s.prepared.close(name) }

// ClosePortal frees the named portal, if there is one.
func (s *Session) ClosePortal(name string) { s.portals.close(name) }

// Sync commits an implicit transaction.
func (s *Session) Sync() error {
	if !s.transactions.isImplicit() {
		return nil
	}
	return s.command(func(ctx context.Context) (err error) {
		f := s.newFrame(ctx, "")
		defer f.Finish(&err)
		stopTimeout := s.startStatementTimeout()
		defer stopTimeout()
		return s.transactions.commit(f)
	})
}
