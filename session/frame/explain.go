package frame

import (
	"fmt"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// explainFormats has the printer of each structured format.
var explainFormats = map[string]func(plan.Object) string{
	"text": nil,
	"json": plan.Object.JSON,
	"xml":  plan.Object.XML,
	"yaml": plan.Object.YAML,
}

func explainFormat(n *pg.ExplainStmt) string {
	format := "text"
	for _, option := range n.Options {
		if option.GetDefElem().Defname == "format" {
			format = settings.Argument(option.GetDefElem().Arg)
		}
	}
	return format
}

// ExplainFields returns the column of an EXPLAIN's result.
func ExplainFields(n *pg.ExplainStmt) []bind.Field {
	fields := TextFields("QUERY PLAN")
	if explainFormat(n) == "json" {
		fields[0].Type = types.JSON
	}
	return fields
}

// explainOptions returns EXPLAIN's options, with their defaults. Those that ask
// for figures which gpgo does not keep are accepted, and add nothing.
func explainOptions(list []*pg.Node) (map[string]bool, error) {
	options := map[string]bool{"costs": true}
	for _, n := range list {
		option := n.GetDefElem()
		value := settings.Argument(option.Arg)
		switch option.Defname {
		case "format":
			if _, known := explainFormats[value]; !known {
				return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, value).At(option.Location)
			}
		case "serialize":
		case "analyze", "verbose", "costs", "timing", "summary", "buffers", "wal", "settings", "generic_plan", "memory":
			on, ok := settings.ParseBool(value)
			if !ok {
				return nil, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
			}
			options[option.Defname] = on
		default:
			return nil, pgerr.New(pgerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, option.Defname).At(option.Location)
		}
	}
	for _, name := range []string{"timing", "wal"} {
		if options[name] && !options["analyze"] {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option %s requires ANALYZE", strings.ToUpper(name))
		}
	}
	if options["generic_plan"] && options["analyze"] {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN options ANALYZE and GENERIC_PLAN cannot be used together")
	}
	for _, name := range []string{"timing", "summary"} {
		if _, given := options[name]; !given {
			options[name] = options["analyze"]
		}
	}
	return options, nil
}

// Explain runs an EXPLAIN. For EXPLAIN EXECUTE, resolve finds the prepared statement, and substitutes it in the frame.
func (f *Frame) Explain(st *Statement, resolve func(*Frame, *pg.ExecuteStmt) (*Statement, error)) (*Result, error) {
	n := st.Node.GetExplainStmt()
	options, err := explainOptions(n.Options)
	if err != nil {
		return nil, err
	}
	structured := explainFormats[explainFormat(n)]
	viewOperators, err := f.explainView(n.Query, st.Clauses)
	if err != nil {
		return nil, err
	}
	if viewOperators != nil && !options["analyze"] && structured == nil {
		return TextResult("EXPLAIN", ExplainFields(n), viewOperators), nil
	}

	query := InnerQuery(n.Query)
	if execute := n.Query.GetExecuteStmt(); execute != nil {
		prepared, err := resolve(f, execute)
		if err != nil {
			return nil, err
		}
		query = prepared.Node
	} else if query == nil || options["analyze"] && n.Query.GetCreateTableAsStmt() != nil {
		return nil, pgerr.Unsupported("EXPLAIN of this statement").Hint("Explain its query.")
	}
	lines, err := f.explainQuery(query, options, structured)
	if err != nil {
		return nil, err
	}
	return TextResult("EXPLAIN", ExplainFields(n), lines), nil
}

// explainQuery plans a query, runs it under ANALYZE, and prints it as text unless structured is set.
func (f *Frame) explainQuery(query *pg.Node, options map[string]bool, structured func(plan.Object) string) ([]string, error) {
	started := time.Now()
	bound, err := bind.Statement(f, query, bind.Params{Types: f.args.Types, Variables: f.args.Variables, Open: options["generic_plan"]})
	if err != nil {
		return nil, err
	}
	command := ""
	if options["analyze"] {
		command = parse.CommandOf(query)
	}
	p, snapshot, err := f.planBound(bound, command)
	if err != nil {
		return nil, err
	}
	summary := plan.Object{milliseconds("Planning", started)}
	shown := plan.ExplainOptions{Verbose: options["verbose"], Costs: options["costs"], Timing: options["timing"]}
	shown.ShowHidden = f.IsSuperuser()
	shown.Schema = func(table *catalog.Table) string { return f.Scope().FullName(table).Schema }
	if options["analyze"] {
		started = time.Now()
		e := f.start(p, snapshot, true)
		if err := drain(e, nil); err != nil {
			return nil, err
		}
		shown.Profile = e.options.Profile
		summary = append(summary, milliseconds("Execution", started))
	} else {
		snapshot.Close()
	}
	if !options["summary"] {
		summary = nil
	}

	if structured != nil {
		document := plan.Object{{Name: "Plan", Value: p.physical.Structured(shown)}}
		return []string{structured(append(document, summary...))}, nil
	}
	lines := p.physical.Explain(shown)
	for _, phase := range summary {
		lines = append(lines, fmt.Sprintf("%s: %.3f ms", phase.Name, phase.Value))
	}
	return lines, nil
}

func milliseconds(phase string, since time.Time) plan.Property {
	return plan.Property{Name: phase + " Time", Value: float64(time.Since(since).Microseconds()) / 1000}
}

// explainView returns the operators of the incremental view that a statement creates or refreshes, or nil.
func (f *Frame) explainView(n *pg.Node, clauses parse.Clauses) ([]string, error) {
	if create := n.GetCreateTableAsStmt(); ddl.IsIncremental(create, clauses) {
		return f.explainNewView(create)
	}
	refresh := n.GetRefreshMatViewStmt()
	if refresh == nil {
		return nil, nil
	}
	found, err := f.Scope().Find(catalog.Relations, bind.NameOf(refresh.Relation))
	view, _ := found.(*catalog.Table)
	if view == nil || !view.IsIncremental() {
		return nil, err
	}
	if err := f.Scope().Catalog.Require(f.context().role, view, catalog.PrivSelect, nil); err != nil {
		return nil, err
	}
	p, err := f.planView(view)
	if err != nil {
		return nil, err
	}
	return p.Explain(view.Name), nil
}

func (f *Frame) explainNewView(create *pg.CreateTableAsStmt) ([]string, error) {
	bound, err := bind.Statement(maintenanceEnv{f}, create.Query, bind.Params{})
	if err != nil {
		return nil, err
	}
	if err := f.Authorize(bound, ""); err != nil {
		return nil, err
	}
	name := create.Into.Rel.Relname
	p, err := f.compileView(name, bound)
	if err != nil {
		return nil, err
	}
	return p.Explain(name), nil
}
