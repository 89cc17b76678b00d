package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// withColumnLists returns a query in which the calls whose columns were inferred declare them.
// A view so keeps its columns, and a dump of it is restored without its files.
func withColumnLists(query *pg.Node, inferred map[*pg.RangeFunction][]types.Field) *pg.Node {
	if len(inferred) == 0 {
		return query
	}
	amended := proto.CloneOf(query)
	originals := rangeFunctions(query)
	for i, r := range rangeFunctions(amended) {
		definitions := sliceutil.Map(inferred[originals[i]], columnDefinition)
		switch {
		case len(definitions) == 0:
		case r.IsRowsfrom || r.Alias.GetColnames() != nil:
			r.IsRowsfrom = true
			r.Functions[0].GetList().Items[1] = pg.MakeListNode(definitions)
		default:
			r.Coldeflist = definitions
		}
	}
	return amended
}

func rangeFunctions(query *pg.Node) (found []*pg.RangeFunction) {
	parse.Walk(query, func(m proto.Message) bool {
		if r, ok := m.(*pg.RangeFunction); ok {
			found = append(found, r)
		}
		return true
	})
	return found
}

// readsFiles reports whether a statement may call one of the fileFunctions.
func readsFiles(statement *pg.Node) bool {
	return slices.ContainsFunc(rangeFunctions(statement), func(r *pg.RangeFunction) bool {
		return slices.Contains(fileFunctions, syntax.ColumnName(r.Functions[0].GetList().Items[0]))
	})
}

func columnDefinition(f types.Field) *pg.Node {
	text := "SELECT FROM f() AS (" + parse.Quote(f.Name) + " " + f.Type.String() + ")"
	return pgerr.Must(parse.One(text)).Node.GetSelectStmt().FromClause[0].GetRangeFunction().Coldeflist[0]
}
