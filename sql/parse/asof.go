package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// asOfIndex marks an ASOF JOIN, in a field that only PostgreSQL's analysis sets.
const asOfIndex = -1

// IsAsOf reports whether a join is an ASOF JOIN.
func IsAsOf(j *pg.JoinExpr) bool { return j.Rtindex == asOfIndex }

// isAsOf reports whether a token is the keyword ASOF, and not what PostgreSQL takes for a name.
func (l *lifter) isAsOf(i int, matching []int) bool {
	return l.is(i, "asof") && l.is(l.joinAfter(i), "join") && l.endsOperand(i-1) && !l.awaitsAlias(i-1, matching)
}

// joinAfter returns where the JOIN of an ASOF must be.
func (l *lifter) joinAfter(asOf int) int {
	i := asOf + 1
	if l.isAny(i, "inner", "left", "right", "full") {
		i++
	}
	if l.is(i, "outer") {
		i++
	}
	return i
}

// awaitsAlias reports whether a token is the last of a table, a call or a subquery in FROM.
func (l *lifter) awaitsAlias(last int, matching []int) bool {
	before := last
	if l.is(before, ")") {
		before = matching[before] - 1
	}
	if l.isColumnName(before) {
		before = l.startOfName(before) - 1
	}
	return l.isAny(before, "join", ",", "(", "lateral", "only") || l.is(before, "from") && !l.is(before-1, "distinct")
}

// restoreAsOf marks a join if its JOIN, which is the last before its right side, followed ASOF.
func (m *analystMarks) restoreAsOf(j *pg.JoinExpr) {
	if len(m.asOf) == 0 {
		return
	}
	if after, _ := slices.BinarySearch(m.joins, Location(j.Rarg)); after > 0 && m.asOf[m.joins[after-1]] {
		j.Rtindex = asOfIndex
		delete(m.asOf, m.joins[after-1])
	}
}

// resolveAsOfAliases deals with t ASOF JOIN u, which in PostgreSQL is a plain join that gives t the alias asof.
// That hides the name t. So if the condition uses it, PostgreSQL would refuse the statement, and this is an ASOF JOIN.
// It returns a warning if a join keeps PostgreSQL's meaning and never uses the alias.
func resolveAsOfAliases(s *Statement) (warning *pgerr.Error) {
	if !strings.Contains(strings.ToLower(s.Text()), "asof") {
		return nil
	}
	var resolve func(root proto.Message, seesOuter bool)
	resolve = func(root proto.Message, seesOuter bool) {
		Walk(root, func(m proto.Message) bool {
			_, isSubLink := m.(*pg.SubLink)
			derived, _ := m.(*pg.RangeSubselect)
			if !seesOuter && (isSubLink || derived.GetLateral()) {
				resolve(m, true)
				return false
			}
			j, _ := m.(*pg.JoinExpr)
			if j == nil || IsAsOf(j) || aliasOf(j.Larg).GetAliasname() != "asof" || aliasOf(j.Larg).Colnames != nil {
				return true
			}
			var visible proto.Message = j
			if seesOuter {
				visible = s.Node
			}
			table := j.Larg.GetRangeVar()
			switch {
			case table != nil && j.Quals != nil && qualifiesBy(j.Quals, table.Relname) && !exposes(visible, table.Relname):
				j.Rtindex = asOfIndex
				table.Alias.Aliasname = table.Relname // so that it prints as it is meant
			case !qualifiesBy(s.Node, "asof"):
				warning = pgerr.New(pgerr.Warning, `"asof" is an alias here, as in PostgreSQL, so this is no ASOF JOIN`).
					Hint("For an ASOF JOIN, put an alias before ASOF.")
			}
			return true
		})
	}
	resolve(s.Node, false)
	return warning
}

// aliasOf returns that of an item of FROM, if it has one.
func aliasOf(item *pg.Node) *pg.Alias {
	m := item.ProtoReflect()
	inner := m.Get(m.WhichOneof(m.Descriptor().Oneofs().Get(0))).Message().Interface()
	if aliased, ok := inner.(interface{ GetAlias() *pg.Alias }); ok {
		return aliased.GetAlias()
	}
	return nil
}

// qualifiesBy reports whether a tree has a column with the given qualifier.
func qualifiesBy(root *pg.Node, name string) (found bool) {
	Walk(root, func(m proto.Message) bool {
		ref, _ := m.(*pg.ColumnRef)
		found = found || len(ref.GetFields()) == 2 && ref.Fields[0].GetString_().GetSval() == name
		return !found
	})
	return found
}

// exposes reports whether an item of some FROM in a tree goes by the given name.
func exposes(root proto.Message, name string) (found bool) {
	Walk(root, func(m proto.Message) bool {
		switch n := m.(type) {
		case *pg.RangeVar:
			found = found || n.Alias == nil && n.Relname == name
		case *pg.Alias:
			found = found || n.Aliasname == name
		case *pg.FuncCall:
			found = found || slices.Contains(Strings(n.Funcname), name)
		}
		return !found
	})
	return found
}
