package incremental

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

type compiler struct {
	*Plan
	view string
	// windows has the columns so far that name a time window.
	windows *logical.Set
}

// Compile makes the plan of a view's query, which it consumes, or says why it
// cannot be maintained. Rewrite must turn the query's subqueries into joins.
func Compile(view string, q *logical.Query, rewrite func(*logical.Query) error) (_ *Plan, err error) {
	defer pgerr.Catch(&err)
	c := compiler{&Plan{columns: q.Columns}, view, new(logical.Set)}
	// Rewriting would fold a call such as now() into a constant.
	c.requireImmutable(q.Root, map[*logical.CTE]bool{})
	if err := rewrite(q); err != nil {
		return nil, err
	}
	c.result = q.Result
	c.root = c.compile(q.Root, logical.SetOf(q.Result...))
	c.fingerprint = fingerprintOf(c.Plan)
	return c.Plan, nil
}

// compile returns an operator that has at least the needed ones of a node's columns.
func (c compiler) compile(n logical.Node, needed logical.Set) *node {
	if len(logical.Subqueries(n)) > 0 {
		c.refuse(otherSubquery)
	}
	below := needed.Union(logical.NodeReads(n))
	switch n := n.(type) {
	case *logical.Scan:
		return c.scan(n)
	case *logical.Values:
		return &node{operator: values{n}, title: "Values", columns: n.Columns}
	case *logical.Sort:
		return c.compile(n.Input, needed) // a view's rows have no order
	case *logical.Barrier:
		return c.compile(n.Input, needed)
	case *logical.Filter:
		var input *node
		if window, ok := n.Input.(*logical.Window); ok {
			input = c.topN(window, n.Conditions, below)
		} else {
			input = c.compile(n.Input, below)
		}
		return filtered(input, n.Conditions)
	case *logical.Compute:
		input := c.compile(n.Input, below)
		for i, e := range n.Exprs {
			if c.isWindow(e) {
				c.windows.Add(n.Columns[i])
			}
		}
		return &node{
			operator: compute{n.Exprs},
			title:    "Compute",
			inputs:   []*node{input},
			columns:  slices.Concat(input.columns, n.Columns),
		}
	case *logical.Expand:
		return c.expand(n, below)
	case *logical.SetOp:
		u := &node{operator: union{n.ArmColumns}, title: "Union All", columns: n.Columns}
		for i, arm := range n.Arms {
			u.inputs = append(u.inputs, c.compile(arm, logical.SetOf(n.ArmColumns[i]...)))
		}
		return u
	case *logical.CTEScan:
		return c.outerRows(n, needed)
	case *logical.Aggregate:
		return c.aggregate(n)
	case *logical.Join:
		return c.joins(n, needed)
	}
	c.refuse("It has %s.", describeUnsupported(n))
	return nil
}

func filtered(input *node, conditions []logical.Expr) *node {
	if len(conditions) == 0 {
		return input
	}
	return &node{operator: filter{allOf(conditions)}, title: "Filter", inputs: []*node{input}, columns: input.columns}
}

func allOf(conditions []logical.Expr) logical.Expr {
	switch len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return &logical.And{Args: conditions}
}

func (c compiler) scan(n *logical.Scan) *node {
	if n.Table.TableKind == catalog.MaterializedView {
		c.refuse(`It reads materialized view "%s", which is not incremental.`, n.Table.Name)
	}
	if n.Partitions != nil && n.Partitions.Only {
		c.refuse(`It reads ONLY partitioned table "%s", which has no rows of its own.`, n.Table.Name)
	}
	if n.Partitions != nil && n.Partitions.ForeignRows != nil {
		c.refuse(`It reads table "%s", which has an external partition.`, n.Table.Name)
	}
	if at := slices.IndexFunc(n.Stored, func(id catalog.ColumnID) bool { return id < 0 }); at >= 0 {
		c.refuse("It reads %s, which depends on where or when a row is stored.", c.columns.Info(n.Columns[at]).Name)
	}
	c.sources = append(c.sources, n.Table)
	return &node{operator: scan{n}, title: "Changes of " + n.Table.Name, columns: n.Columns}
}

// outerRows compiles the outer rows of a subquery, which each reader works out for itself.
// Their plan has lost the columns that no reader needs.
func (c compiler) outerRows(n *logical.CTEScan, needed logical.Set) *node {
	var own, shared []logical.ColumnID
	for i, id := range n.Columns {
		if needed.Has(id) {
			own = append(own, id)
			shared = append(shared, n.CTE.Columns[i])
		}
	}
	input := c.compile(n.CTE.Plan, logical.SetOf(shared...))
	return &node{operator: union{[][]logical.ColumnID{shared}}, title: "Subquery Scan", inputs: []*node{input}, columns: own}
}

func (c compiler) expand(n *logical.Expand, below logical.Set) *node {
	if len(n.Calls) > 1 {
		c.refuse("It has several set-returning functions that advance together.")
	}
	input := c.compile(n.Input, below)
	if c.isWindow(n.Calls[0].Call) {
		c.windows.Add(n.Calls[0].Columns...)
	}
	return &node{
		operator: expand{n.Calls[0], n.Ordinality != 0}, title: "Expand " + logical.Overload(n.Calls[0].Call).Name,
		inputs: []*node{input}, columns: slices.Concat(input.columns, logical.Defined(n)),
	}
}

// isWindow reports whether an expression gives the start of a time window.
func (c compiler) isWindow(e logical.Expr) bool {
	if column, ok := e.(*logical.Column); ok {
		return c.windows.Has(column.ID)
	}
	fn := logical.Overload(e)
	return fn != nil && slices.Contains([]string{"date_bin", "date_trunc", "hop"}, fn.Name)
}

// windowsAmong marks the windows among the columns of an input that has been compiled.
func (c compiler) windowsAmong(ids []logical.ColumnID) (isWindow []bool) {
	for _, id := range ids {
		isWindow = append(isWindow, c.windows.Has(id))
	}
	return isWindow
}

func (c compiler) name(e logical.Expr) string {
	if column, ok := e.(*logical.Column); ok {
		return cmp.Or(c.columns.Info(column.ID).Name, "expression")
	}
	return "expression"
}

func (c compiler) names(ids []logical.ColumnID) (names []string) {
	for _, id := range ids {
		names = append(names, c.name(c.columns.Ref(id)))
	}
	return names
}

func keyTitle(title string, names []string, isWindow []bool) string {
	keys, windows := splitWindows(names, isWindow)
	if keys != nil {
		title += "  (key: " + strings.Join(keys, ", ") + ")"
	}
	if windows != nil {
		title += "  (namespace: " + strings.Join(windows, ", ") + ")"
	}
	return title
}

func (c compiler) aggregate(n *logical.Aggregate) *node {
	input := c.compile(n.Input, logical.NodeReads(n))
	a := &aggregate{
		keys:     n.Keys,
		isWindow: c.windowsAmong(n.Keys),
		calls:    []aggregateCall{{arg: logical.True, fn: function.Builtin("count").Overload.Aggregate}},
	}
	for _, call := range n.Calls {
		compiled := aggregateCall{name: call.Fn.Name, arg: logical.True, fn: call.Fn.Aggregate, distinct: call.Distinct}
		if len(call.Args) > 1 || !compiled.isExtreme() && compiled.fn.NewRetractor == nil {
			c.refuse("Aggregate %s cannot take a row back.", call.Fn.Name)
		}
		if len(call.Args) > 0 {
			compiled.arg = call.Args[0]
		}
		if t := compiled.arg.Type(); call.Filter != nil {
			compiled.arg = &logical.Case{
				When: []logical.Expr{call.Filter},
				Then: []logical.Expr{compiled.arg},
				Else: logical.Null(t),
				T:    t,
			}
		}
		a.calls = append(a.calls, compiled)
	}
	title := "Keyed Aggregate"
	if len(n.Calls) == 0 {
		title = "Keyed Distinct"
	}
	return &node{operator: a, title: keyTitle(title, c.names(n.Keys), a.isWindow), inputs: []*node{input}, columns: n.Output()}
}

// among returns the distinct ids that are in a set, in order.
func among(ids []logical.ColumnID, set logical.Set) (kept []logical.ColumnID) {
	for _, id := range ids {
		if set.Has(id) && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}
