package plan

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/deparse"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// ExplainOptions are EXPLAIN's. Profile is set for ANALYZE.
type ExplainOptions struct {
	Verbose, Costs, Timing bool
	Profile                *Profile
	// Schema returns the name of a table's schema, which VERBOSE prints.
	Schema func(*catalog.Table) string
}

// Explain returns the plan's lines in Greenplum's form. As there, rows are those
// of one segment: the average for estimates, and the fullest for measurements.
func (p *Plan) Explain(options ExplainOptions) []string {
	x := &explainer{ExplainOptions: options, plan: p, names: map[logical.ColumnID]string{}, shown: map[Node]bool{}}
	relations := 0
	p.Walk(func(n Node) {
		if len(n.Inputs()) == 0 {
			relations++
		}
	})
	x.qualify = options.Verbose || relations > 1
	top := x.entry(p.Root)
	for _, effect := range p.Effects {
		if !x.shown[effect] {
			top.children = append(top.children, &entry{title: "CTE " + x.identifier(effect.Name), children: x.entries(effect)})
		}
	}
	x.print(top, 0, "")
	return x.lines
}

// entry is a node as it is printed.
type entry struct {
	title    string
	node     Node // whose figures and output it shows; nil for a SubPlan's heading
	details  []string
	children []*entry
}

// add adds a detail line, unless its text is empty.
func (e *entry) add(label, text string) *entry {
	if text != "" {
		e.details = append(e.details, label+": "+text)
	}
	return e
}

type explainer struct {
	ExplainOptions
	plan    *Plan
	qualify bool
	names   map[logical.ColumnID]string // of computed columns
	shown   map[Node]bool
	lines   []string
}

func (x *explainer) entry(n Node) *entry {
	e := n.describe(x)
	e.node = n
	if _, isJoin := n.(*Join); !isJoin {
		e.details = append(e.details, x.usage(n)...)
	}
	for _, subquery := range Subqueries(n) {
		sub := x.plan.SubPlans[subquery.Plan]
		if !x.shown[sub.Root] {
			x.shown[sub.Root] = true
			e.children = append(e.children, &entry{title: sub.name() + prefetched(sub.Mode != PerRow), children: x.entries(sub.Root)})
		}
	}
	return e
}

func (x *explainer) entries(nodes ...Node) []*entry {
	entries := make([]*entry, len(nodes))
	for i, n := range nodes {
		entries[i] = x.entry(n)
	}
	return entries
}

func (x *explainer) print(e *entry, indent int, arrow string) {
	if e.node == nil {
		arrow = ""
	} else if e.title += x.figures(e.node); x.Verbose && len(e.node.Head().Columns) > 0 {
		e.details = append([]string{"Output: " + x.columns(e.node.Head().Columns)}, e.details...)
	}
	x.lines = append(x.lines, strings.Repeat(" ", indent)+arrow+e.title)
	indent += len(arrow) + 2
	for _, detail := range e.details {
		x.lines = append(x.lines, strings.Repeat(" ", indent)+detail)
	}
	for _, child := range e.children {
		x.print(child, indent, "->  ")
	}
}

func (x *explainer) figures(n Node) (text string) {
	h := n.Head()
	if x.Costs {
		// A unit of cost is about a nanosecond; PostgreSQL's is some thousand times that.
		text = fmt.Sprintf("  (cost=0.00..%.2f rows=%.0f width=%d)", h.Cost/1000, math.Ceil(h.Rows/float64(x.plan.Gang(n))), 8*len(h.Columns))
	}
	if x.Profile == nil {
		return text
	}
	u := x.Profile.Fullest(n)
	if u.Loops == 0 {
		return text + " (never executed)"
	}
	time := ""
	if x.Timing {
		millis := u.Time.Seconds() * 1000 / float64(u.Loops)
		time = fmt.Sprintf("time=%.3f..%.3f ", millis, millis)
	}
	return text + fmt.Sprintf(" (actual %srows=%d loops=%d)", time, u.Rows/u.Loops, u.Loops)
}

func (x *explainer) usage(n Node) []string {
	if x.Profile == nil {
		return nil
	}
	u := x.Profile.Fullest(n)
	var parts []string
	if u.Buckets > 0 {
		parts = append(parts, fmt.Sprintf("Buckets: %d", u.Buckets), fmt.Sprintf("Batches: %d", u.Batches))
	}
	if u.Memory > 0 {
		parts = append(parts, fmt.Sprintf("Memory Usage: %dkB", (u.Memory+1023)/1024))
	}
	if u.Spilled > 0 {
		parts = append(parts, fmt.Sprintf("Disk Usage: %dkB", (u.Spilled+1023)/1024))
	}
	if parts == nil {
		return nil
	}
	return []string{strings.Join(parts, "  ")}
}

// skew compares a motion's fullest segment with the average: among the receivers
// of a Redistribute, and else among the senders.
func (x *explainer) skew(m *Motion) string {
	if x.Profile == nil {
		return ""
	}
	var n Node = m
	if m.Kind != Redistribute {
		n = m.Input
	}
	return fmt.Sprintf("fullest segment %d, average %.1f", x.Profile.Fullest(n).Rows, float64(x.Profile.Rows(n))/float64(x.plan.Gang(n)))
}

func (x *explainer) identifier(name string) string { return deparse.Identifier(name) }

func (x *explainer) relation(t *catalog.Table, alias string) string {
	name := x.identifier(t.Name)
	if x.Verbose && x.Schema != nil {
		name = x.identifier(x.Schema(t)) + "." + name
	}
	if alias != "" && alias != t.Name {
		name += " " + x.identifier(alias)
	}
	return name
}

func (x *explainer) column(id logical.ColumnID) string {
	if name, computed := x.names[id]; computed {
		return name
	}
	info := x.plan.Columns.Info(id)
	if x.qualify && info.Qualifier != "" {
		return x.identifier(info.Qualifier) + "." + x.identifier(info.Name)
	}
	return x.identifier(info.Name)
}

func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func (x *explainer) columns(ids []logical.ColumnID) string { return join(ids, x.column) }

func (x *explainer) sortKeys(keys []logical.SortKey) string {
	return join(keys, func(key logical.SortKey) string {
		text := x.column(key.Column)
		if key.Desc {
			text += " DESC"
		}
		switch {
		case key.NullsFirst == key.Desc:
			return text
		case key.NullsFirst:
			return text + " NULLS FIRST"
		}
		return text + " NULLS LAST"
	})
}

func (x *explainer) expr(e logical.Expr) string {
	return deparse.Expr(e, deparse.Names{Column: x.column, Subquery: func(subquery *logical.Subquery) string {
		sub := x.plan.SubPlans[subquery.Plan]
		if len(sub.Keys) > 0 {
			return "(hashed " + sub.name() + ")"
		}
		return "(" + sub.name() + ")"
	}})
}

func (x *explainer) conjunction(conditions []logical.Expr) string {
	if len(conditions) < 2 {
		return join(conditions, x.expr)
	}
	return x.expr(&logical.And{Args: conditions})
}

func (x *explainer) compare(left logical.ColumnID, op function.Comparison, right logical.ColumnID) logical.Expr {
	return &logical.Compare{Op: op, Left: x.plan.Columns.Ref(left), Right: x.plan.Columns.Ref(right)}
}

func (x *explainer) call(fn *function.Overload, args []logical.Expr, distinct bool) string {
	list := join(args, x.expr)
	if distinct {
		list = "DISTINCT " + list
	} else if len(args) == 0 && fn.Aggregate != nil {
		list = "*"
	}
	return fn.Name + "(" + list + ")"
}
