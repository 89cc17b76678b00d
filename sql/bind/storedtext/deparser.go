package storedtext

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Deparser collects, while stored text is bound, the edits that make it mean the
// same under today's names and search path. They are applied afterwards.
type Deparser struct {
	edits []func()
	// KeepNames is set if the text matches columns by name or renames them by position.
	// A changed relation then gets its old column names back, in an alias.
	KeepNames bool
	// Changed is set once a relation's columns are not what they were.
	Changed bool
}

// NewDeparser returns a Deparser for the tree of a stored text, which it will change.
func NewDeparser(tree *pg.Node) *Deparser {
	d := &Deparser{}
	parse.Walk(tree, func(m proto.Message) bool {
		switch n := m.(type) {
		case *pg.JoinExpr:
			d.KeepNames = d.KeepNames || n.IsNatural || n.UsingClause != nil || n.Alias != nil
		case *pg.RangeVar:
			d.KeepNames = d.KeepNames || n.Alias.GetColnames() != nil
		}
		return true
	})
	return d
}

// Edit queues an edit. A nil Deparser, that of text which is only being bound, drops it.
func (d *Deparser) Edit(f func()) {
	if d != nil {
		d.edits = append(d.edits, f)
	}
}

// Apply makes the edits. They wait until now because each depends on whether any relation has changed.
func (d *Deparser) Apply() {
	for _, edit := range d.edits {
		edit()
	}
}

// RenameOutputs returns a query with the columns of s under other names.
func RenameOutputs(s *pg.SelectStmt, columns []catalog.Column) *pg.SelectStmt {
	first := s
	for first.Larg != nil {
		first = first.Larg
	}
	_, qualify := parse.Windows(first)
	mayUseOldNames := qualify != nil || s.SortClause != nil || first.SortClause != nil || first.GroupClause != nil || first.DistinctClause != nil
	hasStar := slices.ContainsFunc(first.TargetList, func(n *pg.Node) bool { return syntax.IsStar(n.GetResTarget().Val) })
	if len(first.TargetList) == len(columns) && !mayUseOldNames && !hasStar {
		for i, n := range first.TargetList {
			n.GetResTarget().Name = columns[i].Name
		}
		return s
	}
	outer := pgerr.Must(parse.One("SELECT * FROM (SELECT) AS query")).Node.GetSelectStmt()
	inner := outer.FromClause[0].GetRangeSubselect()
	inner.Subquery = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}}
	for _, c := range columns {
		inner.Alias.Colnames = append(inner.Alias.Colnames, pg.MakeStrNode(c.Name))
	}
	return outer
}
