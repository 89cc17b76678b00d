package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

const distRandom = "gp_dist_random"

// segmentsItem binds Greenplum's gp_dist_random('t'), which has every segment's rows of t. It returns a nil item if r is another call.
func (b *binder) segmentsItem(r *pg.RangeFunction) (logical.Node, *scope.Item) {
	call := r.Functions[0].GetList().Items[0].GetFuncCall()
	name, err := catalog.Qualify(parse.Strings(call.GetFuncname()))
	isPlain := len(r.Functions) == 1 && !r.Ordinality && r.Coldeflist == nil
	if call == nil || err != nil || name.Name != distRandom || !syntax.IsSystem(name) || len(call.Args) != 1 || !isPlain {
		return nil, nil
	}
	relation := relationArgument(call.Args[0], distRandom)
	relation.Alias = r.Alias
	node, it := b.RelationItem(relation, Read)
	it.Use.Privileges |= catalog.PrivSelect
	b.deparseRelationArgument(call.Args[0], distRandom, it.Object)
	b.Deparser.Edit(func() { r.Alias = relation.Alias })

	isCatalog := it.Object.Head().OID < catalog.FirstUserOID
	if !isCatalog && (it.Scan == nil || it.Scan.Table.Distribution.Kind != catalog.Replicated) {
		return node, it
	}
	// Each segment has a copy.
	setting := b.overloads.Builtin("current_setting", syntax.Nowhere, &logical.Const{T: types.Text, Value: types.TextValue("gpgo.segments")})
	count, _ := b.coerce.Try(setting, types.Int4, function.Explicit)
	series := b.overloads.Builtin("generate_series", syntax.Nowhere, build.Int4(0), b.operator("-", count, build.Int4(1), syntax.Nowhere))
	segment := b.NewColumn(it.Name, "gp_segment_id", types.Int4)
	b.Owners[segment] = b.Level
	it.Hidden = append(it.Hidden, scope.Column{Name: "gp_segment_id", ID: segment})
	segments := &logical.Expand{Input: logical.OneRow(), Calls: []logical.SetCall{{Call: series, Columns: []logical.ColumnID{segment}}}}
	return &logical.Join{Left: node, Right: segments}, it
}

// executionSegment binds gp_execution_segment() or gp_execution_dbid(), and returns nil for any other call.
// A query's rows count as computed where those of its first table lie, and else on the coordinator.
func (b *binder) executionSegment(name catalog.QualifiedName, n *pg.FuncCall) logical.Expr {
	isDBID := name.Name == "gp_execution_dbid"
	if name.Name != "gp_execution_segment" && !isDBID || !syntax.IsSystem(name) || len(n.Args) > 0 {
		return nil
	}
	var segment logical.Expr = build.Int4(-1)
	if items := b.Level.Items; len(items) > 0 {
		if column, ok := b.SystemColumn(items[0], "gp_segment_id"); ok {
			segment = b.Read(column)
		}
	}
	if isDBID {
		const firstSegmentDBID = 2
		return b.operator("+", segment, build.Int4(firstSegmentDBID), n.Location)
	}
	return segment
}
