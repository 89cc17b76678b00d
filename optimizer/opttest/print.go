package opttest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/deparse"
	"github.com/gpgo/gpgo/sql/logical"
)

// Print returns a query's tree, a node to a line. A column is its name and its id.
func Print(q *logical.Query) string {
	p := &printer{columns: q.Columns}
	p.node(q.Root, 0)
	// The list grows as CTEs turn out to read others.
	for i := 0; i < len(p.ctes); i++ {
		p.line(0, "CTE "+p.ctes[i].Name)
		p.node(p.ctes[i].Plan, 1)
	}
	return p.text.String()
}

type printer struct {
	columns *logical.Columns
	ctes    []*logical.CTE
	text    strings.Builder
}

func (p *printer) line(depth int, text string) {
	p.text.WriteString(strings.Repeat("  ", depth) + strings.TrimSpace(text) + "\n")
}

func (p *printer) node(n logical.Node, depth int) {
	p.line(depth, p.describe(n))
	for _, sub := range logical.Subqueries(n) {
		p.line(depth+2, "subquery")
		p.node(sub.Plan, depth+3)
	}
	for _, input := range n.Inputs() {
		p.node(*input, depth+1)
	}
}

var joinKinds = []string{"Inner", "Left", "Full", "Semi", "Anti", "Single", "Mark", "AsOf"}

func (p *printer) describe(n logical.Node) string {
	switch n := n.(type) {
	case *logical.Scan:
		return "Scan " + n.Alias + " " + p.ids(n.Columns)
	case *logical.CTEScan:
		if !slices.Contains(p.ctes, n.CTE) {
			p.ctes = append(p.ctes, n.CTE)
		}
		return "CTEScan " + n.CTE.Name + " " + p.ids(n.Columns)
	case *logical.Compute:
		var items []string
		for i, id := range n.Columns {
			items = append(items, p.column(id)+" = "+p.expr(n.Exprs[i]))
		}
		return "Compute " + strings.Join(items, ", ")
	case *logical.Join:
		return joinKinds[n.Kind] + "Join " + p.exprs(n)
	case *logical.Aggregate:
		return "Aggregate " + p.ids(n.Keys) + " " + strings.Join(sliceutil.Map(n.Calls, p.aggregateCall), ", ")
	case *logical.SetOp:
		return []string{"Union", "Intersect", "Except"}[n.Kind] + fmt.Sprintf(" all=%t ", n.All) + p.ids(n.Columns)
	}
	var used []logical.ColumnID
	n.Visit(logical.Visitor{Use: func(id *logical.ColumnID) { used = append(used, *id) }})
	parts := []string{strings.TrimPrefix(fmt.Sprintf("%T", n), "*logical."), p.ids(used), p.exprs(n)}
	if defined := logical.Defined(n); defined != nil {
		parts = append(parts, "=> "+p.ids(defined))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "()" }), " ")
}

func (p *printer) aggregateCall(call logical.AggregateCall) string {
	args := strings.Join(sliceutil.Map(call.Args, p.expr), ", ")
	if call.Distinct {
		args = "DISTINCT " + args
	}
	text := p.column(call.Column) + " = " + call.Fn.Name + "(" + args + ")"
	if call.Filter != nil {
		text += " FILTER " + p.expr(call.Filter)
	}
	return text
}

func (p *printer) column(id logical.ColumnID) string {
	return fmt.Sprintf("%s#%d", p.columns.Info(id).Name, id)
}

func (p *printer) ids(ids []logical.ColumnID) string {
	return "(" + strings.Join(sliceutil.Map(ids, p.column), ", ") + ")"
}

func (p *printer) exprs(n logical.Node) string {
	var texts []string
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) { texts = append(texts, p.expr(*e)) }})
	return strings.Join(texts, ", ")
}

func (p *printer) expr(e logical.Expr) string {
	switch e := e.(type) {
	case *logical.Try:
		return "try(" + p.expr(e.Arg) + ")"
	case *logical.Recheck:
		return "recheck(" + p.expr(e.Arg) + ")"
	}
	subquery := func(*logical.Subquery) string { return "subquery" }
	return deparse.Expr(e, deparse.Names{Column: p.column, Subquery: subquery, Pretty: true})
}
