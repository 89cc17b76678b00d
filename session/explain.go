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
)

var explainFields = textFields("QUERY PLAN")

// explainOptions returns EXPLAIN's options, with their defaults. Those that ask
// for figures which gpgo does not keep are accepted, and add nothing.
func explainOptions(list []*pg.Node) (map[string]bool, error) {
	options := map[string]bool{"costs": true}
	for _, n := range list {
		option := n.GetDefElem()
		value := settings.Argument(option.Arg)
		switch option.Defname {
		case "format":
			if value == "json" || value == "xml" || value == "yaml" {
				return nil, pgerr.Unsupported("EXPLAIN (FORMAT %s)", strings.ToUpper(value)).At(option.Location)
			} else if value != "text" {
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

func (s *Session) explain(st *statement, n *pg.ExplainStmt, args arguments) (*result, error) {
	options, err := explainOptions(n.Options)
	if err != nil {
		return nil, err
	}
	query := innerQuery(n.Query)
	if execute := n.Query.GetExecuteStmt(); execute != nil {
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
	summary := []string{milliseconds("Planning", started)}
	shown := plan.ExplainOptions{Verbose: options["verbose"], Costs: options["costs"], Timing: options["timing"]}
	shown.Schema = func(table *catalog.Table) string { return s.view().scope.FullName(table).Schema }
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
	lines := p.plan.Explain(shown)
	if options["summary"] {
		lines = append(lines, summary...)
	}
	return textResult("EXPLAIN", explainFields, lines), nil
}

func milliseconds(phase string, since time.Time) string {
	return fmt.Sprintf("%s Time: %.3f ms", phase, time.Since(since).Seconds()*1000)
}
