package syntax

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
)

// StandardCall returns the syntax that stands for Greenplum's median, decode or group_id, or nil for any other call.
func StandardCall(name catalog.QualifiedName, n *pg.FuncCall) *pg.Node {
	if !IsSystem(name) || n.AggDistinct || n.AggOrder != nil || n.FuncVariadic {
		return nil
	}
	switch {
	case name.Name == "median" && len(n.Args) == 1:
		half := &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Val: &pg.A_Const_Fval{Fval: &pg.Float{Fval: "0.5"}}}}}
		order := pg.MakeSortByNode(n.Args[0], pg.SortByDir_SORTBY_DEFAULT, pg.SortByNulls_SORTBY_NULLS_DEFAULT, Nowhere)
		return &pg.Node{Node: &pg.Node_FuncCall{FuncCall: &pg.FuncCall{
			Funcname: SystemName("percentile_cont"), Args: []*pg.Node{half},
			AggWithinGroup: true, AggOrder: []*pg.Node{order},
			AggFilter: n.AggFilter, Over: n.Over, Location: n.Location,
		}}}
	case name.Name == "group_id" && len(n.Args) == 0 && n.AggFilter == nil && n.Over == nil:
		return &pg.Node{Node: &pg.Node_GroupingFunc{GroupingFunc: &pg.GroupingFunc{Location: n.Location}}}
	case name.Name == "decode" && len(n.Args) > 2 && n.AggFilter == nil && n.Over == nil:
		choice := &pg.CaseExpr{Arg: n.Args[0], Location: n.Location}
		for pair := range slices.Chunk(n.Args[1:], 2) {
			if len(pair) == 1 {
				choice.Defresult = pair[0]
			} else {
				choice.Args = append(choice.Args, pg.MakeCaseWhenNode(NotDistinctNode(nil, pair[0], n.Location), pair[1], n.Location))
			}
		}
		return &pg.Node{Node: &pg.Node_CaseExpr{CaseExpr: choice}}
	}
	return nil
}
