package session

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// planned is a statement's plan, with all that the plan rests on.
type planned struct {
	bound   *bind.Result
	plan    *plan.Plan
	context planContext
	// rows has the size that each table had.
	rows map[*catalog.Table]float64
}

// commandOf returns the tag of a statement that the optimizer plans, or "".
func commandOf(n *pg.Node) string {
	switch n.Node.(type) {
	case *pg.Node_SelectStmt:
		if intoClause(n.GetSelectStmt()) == nil {
			return "SELECT"
		}
	case *pg.Node_InsertStmt:
		return "INSERT"
	case *pg.Node_UpdateStmt:
		return "UPDATE"
	case *pg.Node_DeleteStmt:
		return "DELETE"
	case *pg.Node_MergeStmt:
		return "MERGE"
	}
	return ""
}

func intoClause(s *pg.SelectStmt) *pg.IntoClause {
	for s.Larg != nil {
		s = s.Larg
	}
	return s.IntoClause
}

func isQuery(n *pg.Node) bool { return commandOf(n) != "" }

// current returns a statement's last plan, with its relations locked, or nil if it no longer holds.
func (s *Session) current(st *statement, params bind.Params) (*planned, error) {
	p := st.planned.Load()
	if p == nil || p.context != s.outlook().context || !params.Open && !slices.Equal(p.bound.Params, params.Types) {
		return nil, nil
	}
	for _, use := range p.bound.Uses {
		if err := (live{s}).Lock(use.Object.Head().OID, use.Access); err != nil {
			return nil, err
		}
	}
	if v := s.view(); p.context != v.context || v.readsOutOfDate(p.bound) {
		return nil, nil
	}
	return p, nil
}

// outgrown reports whether a table's size has changed so much that another plan may be better.
func (p *planned) outgrown(snapshot *storage.Snapshot) bool {
	const slack = 100
	for table, then := range p.rows {
		if now := snapshot.Stats(table).Rows; now > 2*then+slack || then > 2*now+slack {
			return true
		}
	}
	return false
}

// plan returns a statement's plan, and the snapshot for running it, which the caller closes.
func (s *Session) plan(st *statement, paramTypes []types.T, command string) (*planned, *storage.Snapshot, error) {
	params := bind.Params{Types: paramTypes}
	p, err := s.current(st, params)
	if err != nil {
		return nil, nil, err
	}
	if p != nil {
		if err := s.view().authorize(p.bound, command); err != nil {
			return nil, nil, err
		}
		snapshot := s.snapshot()
		if !p.outgrown(snapshot) {
			return p, snapshot, nil
		}
		snapshot.Close()
	}
	// A change of the catalog during binding leaves the plan with an old context, so it is used only once.
	before := s.outlook().context
	bound, err := bind.Statement(live{s}, st.Node, params)
	if err != nil {
		return nil, nil, err
	}
	p, snapshot, err := s.optimize(bound, command)
	if err == nil && !bound.Transient {
		p.context = before
		st.planned.Store(p)
	}
	return p, snapshot, err
}

var motionChoices = map[string]optimizer.MotionChoice{
	"auto": optimizer.MotionAuto, "redistribute": optimizer.MotionRedistribute, "broadcast": optimizer.MotionBroadcast,
}

func (s *Session) optimize(bound *bind.Result, command string) (_ *planned, _ *storage.Snapshot, err error) {
	if err := s.view().authorize(bound, command); err != nil {
		return nil, nil, err
	}
	v, snapshot := s.view(), s.snapshot()
	p := &planned{bound: bound, rows: map[*catalog.Table]float64{}}
	defer func() {
		if p.plan == nil {
			snapshot.Close()
		}
	}()
	p.plan, err = optimizer.Optimize(s.ctx, bound.Query, v.optimizerOptions(v, func(table *catalog.Table) storage.TableStats {
		stats := snapshot.Stats(table)
		p.rows[table] = stats.Rows
		return stats
	}))
	return p, snapshot, err
}

func (v *view) optimizerOptions(env function.Env, stats func(*catalog.Table) storage.TableStats) optimizer.Options {
	options := v.session.engine.options
	return optimizer.Options{
		Segments: options.Segments, Env: env, Motion: motionChoices[v.values.Motion], Disabled: v.values.DisabledRules, Stats: stats,
		Indexes: func(table *catalog.Table) []*catalog.Index {
			return slices.DeleteFunc(catalog.Dependents[*catalog.Index](v.scope.Catalog, table.OID), func(i *catalog.Index) bool { return i.Table != table.OID })
		},
	}
}
