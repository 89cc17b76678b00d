package session

import (
	"cmp"
	"context"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Query runs the statements of a text. Those outside BEGIN and COMMIT form one transaction.
func (s *Session) Query(sql string) error {
	return s.command(func() error {
		s.noteActivity(sql)
		s.CloseStatement("")
		s.ClosePortal("")
		statements, err := s.parse(sql, nil)
		if err != nil {
			return err
		}
		if len(statements) == 0 {
			s.client.Complete("")
		}
		for i, st := range statements {
			if err := s.admit(st); err != nil {
				return err
			}
			s.txn.block = len(statements) > 1
			tag, err := s.runToEnd(st)
			if err == nil && i == len(statements)-1 && s.txn != nil && !s.txn.explicit {
				err = s.commit()
			}
			if err != nil {
				return err
			}
			s.client.Complete(tag)
		}
		return nil
	})
}

func (s *Session) runToEnd(st *statement) (tag string, err error) {
	defer s.timed(st)()
	r, err := s.run(st, arguments{})
	if err != nil {
		return "", err
	}
	p := &portal{result: r, reader: reader{rows: r.rows}, layout: Layout{Fields: r.fields}}
	defer p.close()
	if r.binary {
		p.layout.Binary = slices.Repeat([]bool{true}, len(r.fields))
	}
	if r.returnsRows {
		s.client.Describe(p.layout)
	}
	sent, err := s.send(p, allRows)
	return r.tag(sent), err
}

// admit readies the transaction for a statement, which may be nil.
func (s *Session) admit(st *statement) error {
	s.begin()
	if st == nil {
		return nil
	}
	s.source = st.Source
	if s.txn.failed && endsFailure(st.Node) {
		return nil
	}
	return cmp.Or(context.Cause(s.ctx), s.ready())
}

// run starts a statement of any kind.
func (s *Session) run(st *statement, args arguments) (*result, error) {
	if isQuery(st.Node) {
		return s.query(st, args)
	}
	s.arguments = args
	switch n := st.Node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return done(s.transactionStatement(n.TransactionStmt))
	case *pg.Node_VariableSetStmt:
		return done(s.setStatement(n.VariableSetStmt))
	case *pg.Node_VariableShowStmt:
		return s.show(n.VariableShowStmt)
	case *pg.Node_ExplainStmt:
		return s.explain(st, args)
	case *pg.Node_CopyStmt:
		return done(s.copy(n.CopyStmt, st.RejectLimit))
	case *pg.Node_PrepareStmt:
		return done("PREPARE", s.prepareStatement(st, n.PrepareStmt))
	case *pg.Node_ExecuteStmt:
		target, args, err := s.executeArguments(n.ExecuteStmt)
		if err != nil {
			return nil, err
		}
		return s.query(target, args)
	case *pg.Node_DeallocateStmt:
		return done(s.deallocate(n.DeallocateStmt))
	case *pg.Node_DeclareCursorStmt:
		return done("DECLARE CURSOR", s.declare(st, n.DeclareCursorStmt, args))
	case *pg.Node_FetchStmt:
		return s.fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return done(s.closeCursor(n.ClosePortalStmt))
	case *pg.Node_DiscardStmt:
		return done(s.discard(n.DiscardStmt))
	case *pg.Node_UnlistenStmt:
		return done("UNLISTEN", nil) // nothing can be listening
	}
	return done(s.utility(st, args))
}

// utility runs DDL and the statements of upkeep.
func (s *Session) utility(st *statement, args arguments) (tag string, err error) {
	command, err := ddl.Describe(st.Statement)
	if err != nil {
		return "", err
	}
	switch {
	case command.Alone:
		err = s.outsideBlock(command.Tag)
	case command.InBlock && !s.inBlock():
		err = errNeedsBlock(command.Tag)
	}
	if err == nil && !command.ReadOnly {
		err = s.view().writable(command.Tag)
	}
	if err != nil {
		return "", err
	}
	env := s.ddlEnv()
	env.Params = bind.Params{Types: args.types}
	if create := st.Node.GetCreateTableAsStmt(); create.GetQuery().GetExecuteStmt() != nil {
		target, args, err := s.executeArguments(create.Query.GetExecuteStmt())
		if err != nil {
			return "", err
		}
		if target.Node.GetSelectStmt() == nil {
			return "", pgerr.New(pgerr.WrongObjectType, "prepared statement is not a SELECT")
		}
		s.arguments, env.Params.Types = args, args.types
		st = part(st, &pg.Node{Node: &pg.Node_CreateTableAsStmt{CreateTableAsStmt: &pg.CreateTableAsStmt{
			Query: target.Node, Into: create.Into, Objtype: create.Objtype, IfNotExists: create.IfNotExists,
		}}})
	}
	if tag, err = ddl.Run(env, st.Statement); err == nil && command.Alone {
		err = s.commit()
	}
	return tag, err
}

func (s *Session) discard(n *pg.DiscardStmt) (tag string, err error) {
	all := n.Target == pg.DiscardMode_DISCARD_ALL
	if all {
		if err := s.outsideBlock("DISCARD ALL"); err != nil {
			return "", err
		}
		_, _ = s.closeCursor(&pg.ClosePortalStmt{}) // closing all cannot fail
		_, _ = s.deallocate(&pg.DeallocateStmt{Isall: true})
		s.advisoryLocks.ReleaseAll()
		err = cmp.Or(s.reset(s.txn.Catalog(), settings.SessionAuthorization, false), s.resetAll())
	}
	if all || n.Target == pg.DiscardMode_DISCARD_SEQUENCES {
		s.sequences.Forget()
	}
	if temp := s.outlook().context.tempSchema; temp != nil && (all || n.Target == pg.DiscardMode_DISCARD_TEMP) {
		err = cmp.Or(err, ddl.Purge(s.ctx, s.txn.Txn, temp))
	}
	return "DISCARD " + n.Target.String()[len("DISCARD_"):], err
}
