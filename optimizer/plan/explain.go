package plan

import (
	"cmp"
	"fmt"
	"slices"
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
	// ShowHidden shows the measurements below a Barrier too.
	ShowHidden bool
	// Schema returns the name of a table's schema, which VERBOSE prints.
	Schema func(*catalog.Table) string
}

// Explain returns the plan's lines in Greenplum's form. As there, rows are those
// of one segment: the average for estimates, and the fullest for measurements.
func (p *Plan) Explain(options ExplainOptions) []string {
	x, top := p.explain(options)
	x.print(top, 0, "")
	return x.lines
}

func (p *Plan) explain(options ExplainOptions) (*explainer, *entry) {
	x := &explainer{ExplainOptions: options, plan: p, names: map[logical.ColumnID]string{}, shown: map[Node]bool{}}
	relations := 0
	p.Walk(func(n Node) {
		if _, looksUp := n.(*IndexJoin); looksUp || len(n.Inputs()) == 0 {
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
	return x, top
}

// entry is a node as it is printed.
type entry struct {
	title    string
	node     Node // whose figures and output it shows; nil for a SubPlan's heading
	origin   Node // that it describes, below any that only project or filter
	measured bool
	details  Object
	usage    []figure
	children []*entry
}

// figure is a measurement, with its names in text and in structured output.
type figure struct {
	format, key string
	value       int64
}

// add adds a detail, unless its text is empty. Filters of stacked nodes make one.
func (e *entry) add(label, text string) *entry {
	if i := slices.IndexFunc(e.details, func(p Property) bool { return p.Name == label }); i >= 0 && text != "" {
		e.details[i].Value = fmt.Sprintf("(%s AND %s)", e.details[i].Value, text)
	} else if text != "" {
		e.details = append(e.details, Property{label, text})
	}
	return e
}

func (e *entry) list(label string, items []string) *entry {
	if len(items) > 0 {
		e.details = append(e.details, Property{label, items})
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
	e.node, e.origin = n, cmp.Or(e.origin, n)
	e.measured = x.Profile != nil
	if _, isJoin := n.(*Join); !isJoin {
		e.usage = append(e.usage, x.usage(n)...)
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
	} else {
		e.title += x.figures(e)
		if output := e.node.Head().Columns; x.Verbose && len(output) > 0 {
			e.details = append(Object{{"Output", x.columns(output)}}, e.details...)
		}
	}
	x.lines = append(x.lines, strings.Repeat(" ", indent)+arrow+e.title)
	indent += len(arrow) + 2
	for _, detail := range e.details {
		if items, ok := detail.Value.([]string); ok {
			detail.Value = commas(items)
		}
		x.lines = append(x.lines, fmt.Sprintf("%*s%s: %v", indent, "", detail.Name, detail.Value))
	}
	if len(e.usage) > 0 {
		figures := texts(e.usage, func(f figure) string { return fmt.Sprintf(f.format, f.value) })
		x.lines = append(x.lines, strings.Repeat(" ", indent)+strings.Join(figures, "  "))
	}
	for _, child := range e.children {
		x.print(child, indent, "->  ")
	}
}

// addRemoved adds the rows that a node's conditions dropped on all segments, in one loop. Those of stacked nodes add up.
func (x *explainer) addRemoved(e *entry, n Node, by string, removed func(Usage) int64) *entry {
	if x.Profile == nil {
		return e
	}
	label := "Rows Removed by " + by
	rows := removed(x.Profile.Total(n)) / max(x.Profile.Fullest(n).Loops, 1)
	if i := slices.IndexFunc(e.details, func(p Property) bool { return p.Name == label }); i >= 0 {
		e.details[i].Value = e.details[i].Value.(int64) + rows
	} else if rows > 0 {
		e.details = append(e.details, Property{label, rows})
	}
	return e
}

func unyielded(u Usage) int64 { return u.Examined - u.Rows }

func unpassed(u Usage) int64 { return u.Examined - u.Passed }

func (x *explainer) usage(n Node) []figure {
	if x.Profile == nil {
		return nil
	}
	u, total := x.Profile.Fullest(n), x.Profile.Total(n)
	if total.Skipped == 0 {
		total.Blocks = 0 // how many there are depends on compaction, and tells nothing by itself
	}
	return slices.DeleteFunc([]figure{
		{"Blocks: %d", "Blocks", total.Blocks},
		{"Skipped: %d", "Blocks Skipped", total.Skipped},
		{"Buckets: %d", "Hash Buckets", u.Buckets},
		{"Batches: %d", "Hash Batches", u.Batches},
		{"Memory Usage: %dkB", "Peak Memory Usage", (u.Memory + 1023) / 1024},
		{"Disk Usage: %dkB", "Disk Usage", (u.Spilled + 1023) / 1024},
	}, func(f figure) bool { return f.value == 0 })
}

// skewed returns the node whose segments tell a motion's skew: the receivers of a Redistribute, and else the senders.
func skewed(m *Motion) Node {
	if m.Kind == Redistribute {
		return m
	}
	return m.Input
}

// skew compares a motion's fullest segment with the average.
func (x *explainer) skew(m *Motion) string {
	if x.Profile == nil {
		return ""
	}
	n := skewed(m)
	return fmt.Sprintf("fullest segment %d, average %.1f", x.Profile.Fullest(n).Rows, x.averageRows(n))
}

func (x *explainer) averageRows(n Node) float64 {
	return float64(x.Profile.Total(n).Rows) / float64(min(x.plan.Gang(n), x.Profile.workers))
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

func texts[T any](items []T, text func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = text(item)
	}
	return all
}

func commas(items []string) string { return strings.Join(items, ", ") }

func (x *explainer) columns(ids []logical.ColumnID) []string { return texts(ids, x.column) }

func (x *explainer) sortKeys(keys []logical.SortKey) []string {
	return texts(keys, func(key logical.SortKey) string {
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

// conjunction leaves out Rechecks, whose conditions are shown where they are tried.
func (x *explainer) conjunction(conditions []logical.Expr) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(e logical.Expr) bool {
		_, isRecheck := e.(*logical.Recheck)
		return isRecheck
	})
	if len(conditions) < 2 {
		return commas(texts(conditions, x.expr))
	}
	return x.expr(&logical.And{Args: conditions})
}

func (x *explainer) compare(left logical.ColumnID, op function.Comparison, right logical.ColumnID) logical.Expr {
	return &logical.Compare{Op: op, Left: x.plan.Columns.Ref(left), Right: x.plan.Columns.Ref(right)}
}

func (x *explainer) call(fn *function.Overload, args []logical.Expr, distinct bool) string {
	list := commas(texts(args, x.expr))
	if distinct {
		list = "DISTINCT " + list
	} else if len(args) == 0 && fn.Aggregate != nil {
		list = "*"
	}
	return fn.Name + "(" + list + ")"
}
