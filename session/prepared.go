package session

import (
	"context"
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Prepared is a statement whose parameters and result have their types.
type Prepared struct {
	Params      []types.T
	Fields      []bind.Field
	ReturnsRows bool

	statement *frame.Statement // nil for an empty one
	// context is the one in which Fields was last found to hold.
	context frame.PlanContext
	// listed is what pg_prepared_statements shows. It never changes.
	listed system.Statement
}

// isCounted reports whether its memory is reserved while it is kept under a name.
// A session has only one without a name, so that is counted only if it is long.
func (p *Prepared) isCounted(name string) bool {
	return p.statement != nil && (name != "" || p.statement.IsLong())
}

// preparedStatements are a session's. The protocol's unnamed one has the empty name.
type preparedStatements struct {
	backend *frame.Backend
	// portals has the cursors, whose columns are those of a FETCH.
	portals *portals

	// mu guards changes to byName, and list, which any segment may call.
	mu     sync.Mutex
	byName map[string]*Prepared
}

func (ps *preparedStatements) add(ctx context.Context, name string, p *Prepared) error {
	if ps.byName[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if p.isCounted(name) {
		if err := ps.backend.Keep(ctx, p.statement); err != nil {
			return err
		}
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.byName[name] = p
	return nil
}

func (ps *preparedStatements) find(name string) (*Prepared, error) {
	if p := ps.byName[name]; p != nil {
		return p, nil
	}
	if name == "" {
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

func (ps *preparedStatements) close(name string) {
	if p := ps.byName[name]; p != nil && p.isCounted(name) {
		ps.backend.Drop(p.statement)
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	delete(ps.byName, name)
}

func (ps *preparedStatements) closeNamed() {
	for name := range ps.byName {
		if name != "" {
			ps.close(name)
		}
	}
}

// list returns the rows of pg_prepared_statements.
func (ps *preparedStatements) list() []system.Statement {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return listNamed(ps.byName, func(p *Prepared) system.Statement { return p.listed })
}

// listNamed returns a row for each prepared statement or portal but the protocol's unnamed one.
func listNamed[T any](byName map[string]T, describe func(T) system.Statement) []system.Statement {
	var rows []system.Statement
	for name, item := range byName {
		if name == "" {
			continue
		}
		row := describe(item)
		row.Name = name
		rows = append(rows, row)
	}
	return rows
}

// prepare adds a statement, whose parameters beyond the declared ones get the types that their uses imply.
func (ps *preparedStatements) prepare(f *frame.Frame, name string, st *frame.Statement, declared []types.T, fromSQL bool) error {
	p, err := ps.describe(f, st, bind.Params{Types: declared, Open: true})
	if err != nil {
		return err
	}
	p.listed = system.Statement{Text: st.Source, Created: f.Started(), FromSQL: fromSQL}
	for _, t := range p.Params {
		p.listed.Params = append(p.listed.Params, t.OID)
	}
	for _, field := range p.Fields {
		p.listed.Results = append(p.listed.Results, field.Type.OID)
	}
	return ps.add(f.Context(), name, p)
}

// describe finds the types of a statement's parameters and result without running it.
func (ps *preparedStatements) describe(f *frame.Frame, st *frame.Statement, params bind.Params) (*Prepared, error) {
	p := &Prepared{statement: st, Params: params.Types}
	if f.Txn().Failed {
		return p, nil // only COMMIT and ROLLBACK get here
	}
	p.context = f.PlanContext()
	if frame.IsCall(st.Node) {
		call, err := f.BindCall(st, params)
		if err != nil {
			return nil, err
		}
		p.Params, p.Fields, p.ReturnsRows = call.Bound.Params, call.Bound.Fields, call.Bound.ReturnsRows
		return p, nil
	}
	if frame.InnerQuery(st.Node) != nil {
		bound, err := f.BindInnerQuery(st, params)
		if err != nil {
			return nil, err
		}
		p.Params = bound.Params
		if parse.IsQuery(st.Node) {
			p.Fields = bound.Fields
			p.ReturnsRows = bound.ReturnsRows
			return p, nil
		}
	}
	var err error
	p.Fields, p.ReturnsRows, err = ps.utilityFields(st.Node)
	return p, err
}

// utilityFields returns the columns of a utility statement, if it returns rows.
func (ps *preparedStatements) utilityFields(node *pg.Node) (fields []bind.Field, returnsRows bool, err error) {
	switch n := node.Node.(type) {
	case *pg.Node_ExplainStmt:
		return frame.ExplainFields(n.ExplainStmt), true, nil
	case *pg.Node_VariableShowStmt:
		fields, err = showFields(n.VariableShowStmt)
		return fields, true, err
	case *pg.Node_FetchStmt:
		if cursor := ps.portals.byName[n.FetchStmt.Portalname]; cursor != nil && !n.FetchStmt.Ismove {
			return cursor.description.Fields, true, nil
		}
	case *pg.Node_ExecuteStmt:
		if target := ps.byName[n.ExecuteStmt.Name]; target != nil {
			return target.Fields, target.ReturnsRows, nil
		}
	}
	return nil, false, nil
}

// revalidate checks that a prepared statement's result still has the columns that the client was told of.
func (ps *preparedStatements) revalidate(f *frame.Frame, p *Prepared) error {
	if p.statement == nil || f.Txn().Failed {
		return nil
	}
	// A cursor may be declared anew without any change of the context.
	isFetch := p.statement.Node.GetFetchStmt() != nil
	if !isFetch && p.context == f.PlanContext() {
		return nil
	}
	params, err := currentTypes(f, p.Params)
	if err != nil {
		return err
	}
	now, err := ps.describe(f, p.statement, bind.Params{Types: params})
	if err != nil {
		return err
	}
	if parse.IsQuery(p.statement.Node) && !sameFields(now.Fields, p.Fields) {
		return errResultChanged()
	}
	p.Params = params
	p.Fields = now.Fields
	p.ReturnsRows = now.ReturnsRows
	p.context = now.context
	return nil
}

// currentTypes looks parameters' types up again, since an enum may have gained a label, or a composite type a field.
func currentTypes(f *frame.Frame, params []types.T) ([]types.T, error) {
	current := slices.Clone(params)
	for i, t := range params {
		if catalog.UserType(t) == 0 {
			continue
		}
		found, exists := f.Scope().Catalog.Type(t.OID)
		if !exists {
			return nil, pgerr.New(pgerr.UndefinedObject, `type "%s" of parameter $%d does not exist`, t.Name, i+1)
		}
		current[i] = found
	}
	return current, nil
}

func sameFields(a, b []bind.Field) bool {
	return slices.EqualFunc(a, b, func(a, b bind.Field) bool {
		return a.Name == b.Name && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod
	})
}

func errResultChanged() error {
	err := pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
	err.Routine = "RevalidateCachedQuery" // drivers prepare again when they see it
	return err
}
