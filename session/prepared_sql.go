package session

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// This file has SQL's own statements for prepared statements: PREPARE, EXECUTE and DEALLOCATE.

func (ps *preparedStatements) runPrepare(f *frame.Frame, st *frame.Statement, n *pg.PrepareStmt) error {
	declared := make([]types.T, len(n.Argtypes))
	for i, name := range n.Argtypes {
		t, err := bind.Type(f, name.GetTypeName())
		if err != nil {
			return err
		}
		declared[i] = t.Plain()
	}
	return ps.prepare(f, n.Name, st.SubStatement(n.Query), declared, true)
}

func (ps *preparedStatements) runExecute(f *frame.Frame, n *pg.ExecuteStmt) (*frame.Result, error) {
	query, err := ps.resolveExecute(f, n)
	if err != nil {
		return nil, err
	}
	return f.Run(query, f.Arguments())
}

// resolveExecute returns the query that an EXECUTE names, and gives the frame its arguments.
func (ps *preparedStatements) resolveExecute(f *frame.Frame, n *pg.ExecuteStmt) (*frame.Statement, error) {
	p, err := ps.find(n.Name)
	if err != nil {
		return nil, err
	}
	if p.statement == nil || !parse.IsQuery(p.statement.Node) {
		return nil, pgerr.Unsupported("EXECUTE of a statement that is not a query")
	}
	if err := ps.revalidate(f, p); err != nil {
		return nil, frame.WithoutPosition(err) // which is in the text of PREPARE
	}
	// As in PostgreSQL, a statement without parameters ignores any arguments.
	if len(p.Params) > 0 && len(n.Params) != len(p.Params) {
		return nil, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
			Detail("Expected %d parameters but got %d.", len(p.Params), len(n.Params))
	}
	args := frame.Arguments{Types: p.Params}
	for i, t := range p.Params {
		expr, err := bind.Constant(f, n.Params[i], t, bind.Params{})
		if err != nil {
			return nil, err
		}
		value, err := eval.Value(f.EvalContext(), expr)
		if err != nil {
			return nil, err
		}
		args.Values = append(args.Values, value.Clone())
	}
	f.Substitute(args)
	return p.statement, nil
}

// resolveCreateAsExecute turns CREATE TABLE AS EXECUTE into CREATE TABLE AS SELECT.
func (ps *preparedStatements) resolveCreateAsExecute(f *frame.Frame, st *frame.Statement) (*frame.Statement, error) {
	create := st.Node.GetCreateTableAsStmt()
	query, err := ps.resolveExecute(f, create.Query.GetExecuteStmt())
	if err != nil {
		return nil, err
	}
	if query.Node.GetSelectStmt() == nil {
		return nil, pgerr.New(pgerr.WrongObjectType, "prepared statement is not a SELECT")
	}
	resolved := &pg.CreateTableAsStmt{Query: query.Node, Into: create.Into, Objtype: create.Objtype, IfNotExists: create.IfNotExists}
	return st.SubStatement(&pg.Node{Node: &pg.Node_CreateTableAsStmt{CreateTableAsStmt: resolved}}), nil
}

func (ps *preparedStatements) runDeallocate(n *pg.DeallocateStmt) (tag string, err error) {
	if n.Isall {
		ps.closeNamed()
		return "DEALLOCATE ALL", nil
	}
	if _, err := ps.find(n.Name); err != nil {
		return "", err
	}
	ps.close(n.Name)
	return "DEALLOCATE", nil
}
