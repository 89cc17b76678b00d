package bind

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// MayHaveLostParentheses reports whether format 1 stored e, and could have stored the
// same text for a definition of another meaning. The table is nil if e is a query.
func MayHaveLostParentheses(env Env, table *catalog.Table, e *catalog.Expr) (_ bool, err error) {
	if e.Exact {
		return false, nil
	}
	defer pgerr.Catch(&err)
	s := pgerr.MustAt(parse.One(e.SQL))(syntax.Nowhere)
	b := newBinder(env, Params{})
	b.Names = storedtext.Replaying(e)
	return b.inDoubt(s, func() {
		if query := s.Node.GetSelectStmt(); table == nil {
			b.Query(query)
		} else {
			b.overTable(table, b.TableColumns(table), Check.clause, syntax.OnlyTarget(query))
		}
	}), nil
}

// printedBody matches what format 1 made of RETURN and BEGIN ATOMIC. It kept no other
// sign of them, so a quoted body that was written just like this matches too.
var printedBody = regexp.MustCompile(`(?s)^\(*(SELECT|VALUES|WITH|INSERT|UPDATE|DELETE|MERGE) .*[^;\s]$`)

// BodyMayHaveLostParentheses is MayHaveLostParentheses for a function's body.
func BodyMayHaveLostParentheses(env Env, f *catalog.Function) bool {
	if f.Exact || !printedBody.MatchString(f.Body) {
		return false
	}
	statements, err := parse.Script(f.Body)
	return err == nil && slices.ContainsFunc(statements, func(s *parse.Statement) bool {
		b := newBodyBinder(readingEnv{env}, f, f.ParamTypes(), nil)
		return b.inDoubt(s, func() { b.bodyStatement(s.Node) })
	})
}

// inDoubt calls bind to learn the types that settle some doubts. If that fails, they stand.
func (b *binder) inDoubt(s *parse.Statement, bind func()) bool {
	doubts := pgerr.MustAt(parse.Doubts(s))(syntax.Nowhere)
	if len(doubts) == 0 {
		return false
	}
	b.nodeTypes = map[*pg.Node]types.T{}
	err := try(bind)
	return err != nil || slices.ContainsFunc(doubts, func(d parse.Doubt) bool {
		t, known := b.nodeTypes[d.IfBoolean]
		return !known || t.Underlying().Is(types.Bool) || t.Is(types.Unknown)
	})
}
