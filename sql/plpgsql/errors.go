package plpgsql

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// conditionList has each SQLSTATE of an error, with PostgreSQL's name for it.
//
//go:embed conditions.txt
var conditionList string

// conditions has the codes by name. A few names have two.
var conditions = sync.OnceValue(func() map[string][]pgerr.Code {
	codes := map[string][]pgerr.Code{}
	for pair := range slices.Chunk(strings.Fields(conditionList), 2) {
		codes[pair[1]] = append(codes[pair[1]], pgerr.Code(pair[0]))
	}
	return codes
})

var sqlState = regexp.MustCompile(`^[0-9A-Z]{5}$`)

// Condition returns the codes that a SQLSTATE or the name of a condition stands for.
func Condition(name string) ([]pgerr.Code, error) {
	if sqlState.MatchString(name) {
		return []pgerr.Code{pgerr.Code(name)}, nil
	}
	if codes := conditions()[name]; codes != nil {
		return codes, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `unrecognized exception condition "%s"`, name)
}

// Catches reports whether the handler is for an error. A code that ends in 000 stands for its whole class.
func (h *Handler) Catches(code pgerr.Code) bool {
	if h.Others && code != pgerr.QueryCanceled && code != pgerr.AssertFailure {
		return true
	}
	return slices.Contains(h.Codes, code) || slices.Contains(h.Codes, pgerr.Code(code.Class()+"000"))
}

// CatchesCancel reports whether one of the block's handlers is for a cancellation or a timeout.
func (b *Block) CatchesCancel() bool {
	return slices.ContainsFunc(b.Handlers, func(h Handler) bool { return h.Catches(pgerr.QueryCanceled) })
}

// condition reads a name or SQLSTATE 'code'.
func (p *parser) condition() (written string, codes []pgerr.Code) {
	if p.accept("sqlstate") {
		written = p.stringConstant()
		if !sqlState.MatchString(written) {
			p.next--
			panic(p.syntaxError("invalid SQLSTATE code"))
		}
	} else {
		written = p.name()
	}
	return written, pgerr.Must(Condition(written))
}

// handlers reads what follows EXCEPTION.
func (p *parser) handlers(b *Block) {
	b.SQLState, b.SQLErrM = p.declare("sqlstate", "text"), p.declare("sqlerrm", "text")
	b.SQLState.Constant, b.SQLErrM.Constant = true, true
	p.expect("when")
	for {
		var h Handler
		for more := true; more; more = p.accept("or") {
			if p.accept("others") {
				h.Others = true
				continue
			}
			_, codes := p.condition()
			h.Codes = append(h.Codes, codes...)
		}
		p.expect("then")
		h.Body = p.statements()
		b.Handlers = append(b.Handlers, h)
		if h.Catches(pgerr.QueryCanceled) {
			p.program.OnlyComputes = false // one call at a time may stand in for its session
		}
		if !p.accept("when") {
			return
		}
	}
}

var raiseOptions = []string{"errcode", "message", "detail", "hint", "column", "constraint", "datatype", "table", "schema"}

func (p *parser) raise() Statement {
	s := &Raise{Place: p.place("RAISE")}
	p.next++
	if p.at(";") {
		return s
	}
	if p.accept("debug", "log", "info", "notice", "warning") {
		s.Severity = strings.ToUpper(p.word(p.next - 1))
		p.program.OnlyComputes = false
	} else {
		p.accept("exception")
	}
	switch {
	case p.is(p.next, pg.Token_SCONST):
		p.raiseMessage(s)
	case !p.at("using"):
		written, codes := p.condition()
		s.Condition, s.Code = written, codes[0]
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		name := p.word(p.next)
		if !p.accept(raiseOptions...) {
			panic(p.syntaxError("unrecognized RAISE statement option"))
		}
		if !p.accept("=", ":=") {
			panic(p.syntaxError(`syntax error, expected "="`))
		}
		s.Options = append(s.Options, RaiseOption{name, p.expression(",", ";")})
	}
	return s
}

func (p *parser) raiseMessage(s *Raise) {
	s.Format = splitFormat(p.stringConstant())
	if p.accept(",") {
		s.Args = p.expressions("using", ";")
	}
	switch places := len(s.Format) - 1; {
	case places > len(s.Args):
		panic(pgerr.New(pgerr.SyntaxError, "too few parameters specified for RAISE"))
	case places < len(s.Args):
		panic(pgerr.New(pgerr.SyntaxError, "too many parameters specified for RAISE"))
	}
}

// splitFormat cuts a message at each %, of which two in a row stand for the sign itself.
func splitFormat(format string) []string {
	parts := []string{""}
	for {
		text, rest, found := strings.Cut(format, "%")
		parts[len(parts)-1] += text
		if !found {
			return parts
		}
		var doubled bool
		format, doubled = strings.CutPrefix(rest, "%")
		if doubled {
			parts[len(parts)-1] += "%"
		} else {
			parts = append(parts, "")
		}
	}
}

func (p *parser) assert() Statement {
	s := &Assert{Place: p.place("ASSERT")}
	p.next++
	s.Condition = p.expression(",", ";")
	if p.accept(",") {
		s.Message = p.expression(";")
	}
	return s
}

var (
	currentDiagnostics = []string{"row_count", "pg_routine_oid", "pg_context"}
	stackedDiagnostics = strings.Fields(`returned_sqlstate column_name constraint_name pg_datatype_name message_text table_name
		schema_name pg_exception_detail pg_exception_hint pg_exception_context pg_context`)
)

func (p *parser) getDiagnostics() Statement {
	start := p.next
	s := &GetDiagnostics{Place: p.place("GET DIAGNOSTICS")}
	p.next++
	area, allowed := "CURRENT", currentDiagnostics
	if p.accept("stacked") {
		s.Stacked = true
		s.Kind = "GET STACKED DIAGNOSTICS"
		area, allowed = "STACKED", stackedDiagnostics
	} else {
		p.accept("current")
	}
	p.expect("diagnostics")
	for more := true; more; more = p.accept(",") {
		item := Diagnostic{Target: p.target()}
		if !p.accept(":=") {
			p.expect("=")
		}
		item.Name = p.word(p.next)
		switch {
		case p.accept(allowed...):
		case p.at(currentDiagnostics...) || p.at(stackedDiagnostics...):
			panic(p.errorAt(start, "diagnostics item %s is not allowed in GET %s DIAGNOSTICS", strings.ToUpper(item.Name), area))
		default:
			panic(p.syntaxError("unrecognized GET DIAGNOSTICS item"))
		}
		if strings.HasSuffix(item.Name, "_context") {
			p.program.OnlyComputes = false // it looks at where its callers are
		}
		s.Items = append(s.Items, item)
	}
	return s
}
