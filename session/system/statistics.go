package system

import (
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	definitionRows["pg_statistic_ext"] = func(l *lister) {
		for _, s := range objects[*catalog.Statistics](l) {
			l.add(row{
				"oid": s.OID, "stxrelid": s.Table, "stxname": s.Name, "stxnamespace": s.Schema, "stxowner": s.Owner, "stxkeys": s.Columns,
				"stxstattarget": s.Target, "stxkind": []byte(s.Kinds), "stxexprs": orNull(when(s.Exprs != nil, nodeTree(s.OID, 0))),
			})
		}
	}
	define("pg_get_statisticsobjdef", "The definition of a statistics object.", about("oid -> text", getStatistics))
	define("pg_get_statisticsobjdef_columns", "The columns and expressions of a statistics object.",
		about("oid -> text", func(_ *kernel.Row, env Env, s *catalog.Statistics) maybeText { return some(statisticsKeys(env, s)) }))
	define("pg_get_statisticsobjdef_expressions", "The expressions of a statistics object.", about("oid -> text[]", getStatisticsExprs))
	define("pg_statistics_obj_is_visible", "Whether a statistics object's bare name finds it.",
		about("oid -> bool", func(_ *kernel.Row, env Env, s *catalog.Statistics) kernel.Maybe[bool] {
			return kernel.If(env.Scope().Visible(s), true)
		}))
}

func statisticsKeys(env Env, s *catalog.Statistics) string {
	table := env.Scope().Catalog.Table(s.Table)
	var keys []string
	for _, id := range s.Columns {
		keys = append(keys, parse.Quote(table.Column(id).Name))
	}
	for _, e := range s.Exprs {
		keys = append(keys, enclosedUnlessCall(tableExpr(env, table, e, true)))
	}
	return strings.Join(keys, ", ")
}

func getStatistics(_ *kernel.Row, env Env, s *catalog.Statistics) maybeText {
	scope := env.Scope()
	var kinds []string
	for i, name := range catalog.StatisticsKinds {
		if strings.Contains(s.Kinds, catalog.StatisticsLetters[i:i+1]) {
			kinds = append(kinds, name)
		}
	}
	isChosen := kinds != nil && len(kinds) < len(catalog.StatisticsKinds)
	return some("CREATE STATISTICS " + FullName(scope, s) + when(isChosen, " ("+strings.Join(kinds, ", ")+")") +
		" ON " + statisticsKeys(env, s) + " FROM " + Name(scope, scope.Object(s.Table)))
}

func getStatisticsExprs(_ *kernel.Row, env Env, s *catalog.Statistics) kernel.Maybe[types.Array] {
	var texts []types.Value
	for _, e := range s.Exprs {
		texts = append(texts, types.TextValue(tableExpr(env, env.Scope().Catalog.Table(s.Table), e, false)))
	}
	return kernel.If(types.List(texts), texts != nil)
}
