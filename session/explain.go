package session

import (
	"fmt"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var explainFormats = map[string]func(plan.Object) string{"text": nil, "json": plan.Object.JSON, "xml": plan.Object.XML, "yaml": plan.Object.YAML}

func explainFormat(n *pg.ExplainStmt) string {
	format := "text"
	for _, option := range n.Options {
		if option.GetDefElem().Defname == "format" {
			format = settings.Argument(option.GetDefElem().Arg)
		}
	}
	return format
}

func explainFields(n *pg.ExplainStmt) []bind.Field {
	fields := textFields("QUERY PLAN")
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
			var ok bool
			if options[option.Defname], ok = settings.ParseBool(value); !ok {
				return nil, pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
			}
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

func (s *Session) explain(st *statement, args arguments) (*result, error) {
	n := st.Node.GetExplainStmt()
	options, err := explainOptions(n.Options)
	if err != nil {
		return nil, err
	}
	if lines, err := s.explainView(n.Query, st.Clauses); err != nil {
		return nil, err
	} else if lines != nil && !options["analyze"] && explainFormats[explainFormat(n)] == nil {
		return textResult("EXPLAIN", explainFields(n), lines), nil
	}
	query := innerQuery(n.Query)
	if execute := n.Query.GetExecuteStmt(); execute != nil {
		var st *statement
		if st, args, err = s.executeArguments(execute); err != nil {
			return nil, err
		}
		query = st.Node
	} else if query == nil || options["analyze"] && n.Query.GetCreateTableAsStmt() != nil {
		return nil, pgerr.Unsupported("EXPLAIN of this statement").Hint("Explain its query.")
	}
	started := time.Now()
	bound, err := bind.Statement(live{s}, query, bind.Params{Types: args.types, Open: options["generic_plan"]})
	if err != nil {
		return nil, err
	}
	command := ""
	if options["analyze"] {
		command = commandOf(query)
	}
	p, snapshot, err := s.optimize(bound, command)
	if err != nil {
		return nil, err
	}
	summary := plan.Object{milliseconds("Planning", started)}
	shown := plan.ExplainOptions{Verbose: options["verbose"], Costs: options["costs"], Timing: options["timing"]}
	shown.ShowHidden = s.txn.Catalog().IsSuperuser(s.view().role)
	shown.Schema = func(table *catalog.Table) string { return s.view().Scope().FullName(table).Schema }
	if options["analyze"] {
		started = time.Now()
		e := s.execute(p, snapshot, args.values, true)
		err := func() error { defer e.close(); return e.drain(nil) }()
		if err != nil {
			return nil, err
		}
		shown.Profile, summary = e.run.Profile(), append(summary, milliseconds("Execution", started))
	} else {
		snapshot.Close()
	}
	if !options["summary"] {
		summary = nil
	}
	if format := explainFormats[explainFormat(n)]; format != nil {
		text := format(append(plan.Object{{Name: "Plan", Value: p.plan.Structured(shown)}}, summary...))
		return textResult("EXPLAIN", explainFields(n), []string{text}), nil
	}
	lines := p.plan.Explain(shown)
	for _, phase := range summary {
		lines = append(lines, fmt.Sprintf("%s: %.3f ms", phase.Name, phase.Value))
	}
	return textResult("EXPLAIN", explainFields(n), lines), nil
}

func milliseconds(phase string, since time.Time) plan.Property {
	return plan.Property{Name: phase + " Time", Value: float64(time.Since(since).Microseconds()) / 1000}
}
