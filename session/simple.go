package session

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/session/frame"
)

// Query runs the statements of a text. Those outside BEGIN and COMMIT form one transaction.
func (s *Session) Query(sql string) error {
	return s.command(func(ctx context.Context) error {
		s.activity.startQuery(sql)
		s.prepared.close("")
		s.portals.close("")
		text, err := s.backend.ReserveText(ctx, sql)
		if err != nil {
			return err
		}
		defer text.Release()
		statements, err := s.backend.Parse(sql, nil)
		if err != nil {
			return err
		}
		if len(statements) == 0 {
			s.client.Complete("")
		}
		for i, st := range statements {
			if err := s.transactions.admit(ctx, st); err != nil {
				return err
			}
			s.warnOf(st)
			s.transactions.current.implicitBlock = len(statements) > 1
			isLast := i == len(statements)-1
			if err := s.runSimple(ctx, st, isLast); err != nil {
				return err
			}
		}
		return nil
	})
}

// warnOf passes on what the parser has to say of a statement.
func (s *Session) warnOf(st *frame.Statement) {
	if st.Warning != nil {
		s.notices.send("WARNING", st.Warning)
	}
}

// runSimple runs one statement of a Query. The last is complete only once its transaction has committed.
func (s *Session) runSimple(ctx context.Context, st *frame.Statement, isLast bool) (err error) {
	f := s.newFrame(ctx, st.Source)
	defer f.Finish(&err)
	stopTimeout := s.startStatementTimeout() // which covers the upkeep of views before the commit
	defer stopTimeout()
	tag, err := s.sendAllRows(f, st)
	if err != nil {
		return err
	}
	if isLast && s.transactions.isImplicit() {
		if err := s.transactions.commit(f); err != nil {
			return err
		}
	}
	s.client.Complete(tag)
	return nil
}

func (s *Session) sendAllRows(f *frame.Frame, st *frame.Statement) (tag string, err error) {
	var rows int64
	record := s.beginRecord(st)
	defer func() {
		record.pause(rows)
		record.finish(failureOf(f, &err, recover()))
	}()
	defer s.backend.Account.EndStatement()

	result, err := f.Run(st, frame.Arguments{})
	if err != nil {
		return "", err
	}
	p := &portal{result: result, reader: reader{rows: result.Rows}, description: RowDescription{Fields: result.Fields}}
	defer p.close()
	if result.Binary {
		p.description.Binary = slices.Repeat([]bool{true}, len(result.Fields))
	}
	if result.ReturnsRows {
		s.client.Describe(p.description)
	}
	sent, err := p.send(f, s.client, allRows)
	rows = result.RowCount(sent)
	return result.CommandTag(sent), err
}
