package session

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Prepared is a statement whose parameters and result have their types.
type Prepared struct {
	Params      []types.T
	Fields      []bind.Field
	ReturnsRows bool

	statement *statement // nil for an empty one
	// context is the one in which Fields was last found to hold.
	context planContext
	// listed is what pg_prepared_statements shows. It never changes.
	listed system.Statement
}

func (p *Prepared) listing(name string) system.Statement {
	s := p.listed
	s.Name = name
	return s
}

func (s *Session) prepare(name string, st *statement, declared []types.T, fromSQL bool) error {
	if err := s.admit(st); err != nil {
		return err
	}
	defer s.limitTime()()
	p, err := s.describe(st, bind.Params{Types: declared, Open: true})
	if err != nil {
		return err
	}
	p.listed = system.Statement{Text: st.Source, Created: s.statementStart, FromSQL: fromSQL}
	for _, t := range p.Params {
		p.listed.Params = append(p.listed.Params, t.OID)
	}
	for _, f := range p.Fields {
		p.listed.Results = append(p.listed.Results, f.Type.OID)
	}
	return s.addPrepared(name, p)
}

func (s *Session) addPrepared(name string, p *Prepared) error {
	if s.prepared[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prepared[name] = p
	return nil
}

// describe finds the types of a statement's parameters and result without running it.
func (s *Session) describe(st *statement, params bind.Params) (p *Prepared, err error) {
	p = &Prepared{statement: st, Params: params.Types}
	if s.txn.failed {
		return p, nil
	}
	p.context = s.outlook().context
	if query := innerQuery(st.Node); query != nil {
		bound, err := s.boundQuery(st, query, params)
		if err != nil {
			return nil, err
		}
		p.Params = bound.Params
		if query == st.Node {
			p.Fields, p.ReturnsRows = bound.Fields, bound.ReturnsRows
		}
	}
	switch n := st.Node.Node.(type) {
	case *pg.Node_ExplainStmt:
		p.Fields, p.ReturnsRows = explainFields(st.Node.GetExplainStmt()), true
	case *pg.Node_VariableShowStmt:
		p.Fields, err = showFields(n.VariableShowStmt)
		p.ReturnsRows = true
	case *pg.Node_FetchStmt:
		if cursor := s.portals[n.FetchStmt.Portalname]; cursor != nil && !n.FetchStmt.Ismove {
			p.Fields, p.ReturnsRows = cursor.layout.Fields, true
		}
	case *pg.Node_ExecuteStmt:
		if target := s.prepared[n.ExecuteStmt.Name]; target != nil {
			p.Fields, p.ReturnsRows = target.Fields, target.ReturnsRows
		}
	}
	return p, err
}

// boundQuery binds the query within a statement, unless the statement's last plan still holds.
func (s *Session) boundQuery(st *statement, query *pg.Node, params bind.Params) (*bind.Result, error) {
	last, err := s.current(st, params)
	switch {
	case err != nil:
		return nil, err
	case last != nil:
		return last.bound, nil
	}
	return bind.Statement(live{s}, query, params)
}

// innerQuery returns the part of a statement that may have parameters, or nil.
func innerQuery(node *pg.Node) *pg.Node {
	switch n := node.Node.(type) {
	case *pg.Node_ExplainStmt:
		return innerQuery(n.ExplainStmt.Query)
	case *pg.Node_DeclareCursorStmt:
		return innerQuery(n.DeclareCursorStmt.Query)
	case *pg.Node_CreateTableAsStmt:
		return innerQuery(n.CreateTableAsStmt.Query)
	}
	if isQuery(node) {
		return node
	}
	return nil
}

func errResultChanged() error {
	err := pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
	err.Routine = "RevalidateCachedQuery" // drivers prepare again when they see it
	return err
}

// revalidate checks that a prepared statement's result still has the columns that the client was told of.
func (s *Session) revalidate(p *Prepared) error {
	if p.statement == nil || s.txn.failed || p.statement.Node.GetFetchStmt() == nil && p.context == s.outlook().context {
		return nil
	}
	// An enum may have gained a label, or a composite type a field.
	params := slices.Clone(p.Params)
	for i, t := range params {
		if catalog.UserType(t) == 0 {
			continue
		}
		var exists bool
		if params[i], exists = s.txn.Catalog().Within(s.database.OID).Type(t.OID); !exists {
			return pgerr.New(pgerr.UndefinedObject, `type "%s" of parameter $%d does not exist`, t.Name, i+1)
		}
	}
	now, err := s.describe(p.statement, bind.Params{Types: params})
	if err != nil {
		return err
	}
	if isQuery(p.statement.Node) && !sameFields(now.Fields, p.Fields) {
		return errResultChanged()
	}
	p.Params, p.Fields, p.ReturnsRows, p.context = params, now.Fields, now.ReturnsRows, now.context
	return nil
}

func (s *Session) findPrepared(name string) (*Prepared, error) {
	switch p := s.prepared[name]; {
	case p != nil:
		return p, nil
	case name == "":
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

// CloseStatement forgets the named prepared statement, if there is one.
func (s *Session) CloseStatement(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.prepared, name)
}

// part returns a statement that lies within another.
func part(whole *statement, n *pg.Node) *statement {
	return &statement{Statement: &parse.Statement{Node: n, Source: whole.Source, Start: whole.Start, End: whole.End, Clauses: whole.Clauses}}
}

func (s *Session) prepareStatement(st *statement, n *pg.PrepareStmt) (err error) {
	declared := make([]types.T, len(n.Argtypes))
	for i, name := range n.Argtypes {
		if declared[i], err = bind.Type(live{s}, name.GetTypeName()); err != nil {
			return err
		}
		declared[i] = declared[i].Plain()
	}
	return s.prepare(n.Name, part(st, n.Query), declared, true)
}

// executeArguments returns the statement that EXECUTE names, and its arguments.
func (s *Session) executeArguments(n *pg.ExecuteStmt) (*statement, arguments, error) {
	p, err := s.findPrepared(n.Name)
	if err != nil {
		return nil, arguments{}, err
	}
	if p.statement == nil || !isQuery(p.statement.Node) {
		return nil, arguments{}, pgerr.Unsupported("EXECUTE of a statement that is not a query")
	}
	source := s.source
	s.source = "" // the positions of its errors are in the text of PREPARE
	if err := s.revalidate(p); err != nil {
		return nil, arguments{}, err
	}
	s.source = source
	args := arguments{types: p.Params}
	if len(p.Params) > 0 && len(n.Params) != len(p.Params) {
		return nil, args, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
			Detail("Expected %d parameters but got %d.", len(p.Params), len(n.Params))
	}
	for i, t := range p.Params {
		e, err := bind.Constant(live{s}, n.Params[i], t, bind.Params{})
		if err != nil {
			return nil, args, err
		}
		v, err := eval.Value(&eval.Context{Ctx: s.ctx, Env: s.view()}, e)
		if err != nil {
			return nil, args, err
		}
		args.values = append(args.values, v.Clone())
	}
	s.source = ""
	return p.statement, args, nil
}

func (s *Session) deallocate(n *pg.DeallocateStmt) (tag string, err error) {
	if n.Isall {
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.DeleteFunc(s.prepared, func(name string, _ *Prepared) bool { return name != "" })
		return "DEALLOCATE ALL", nil
	}
	_, err = s.findPrepared(n.Name)
	s.CloseStatement(n.Name)
	return "DEALLOCATE", err
}
