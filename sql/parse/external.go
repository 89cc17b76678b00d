package parse

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// External is what CREATE EXTERNAL TABLE has besides a name and columns, as the options
// that Greenplum 7 gives the same table in CREATE FOREIGN TABLE.
type External struct{ options []*pg.Node }

// ExternalServer is the server of all external tables.
const ExternalServer = "gp_exttable_server"

// foreignTable returns the tree of the statement, given that of the CREATE TABLE that was left of it.
func (x *External) foreignTable(create *pg.Node) *pg.Node {
	statement := &pg.CreateForeignTableStmt{BaseStmt: create.GetCreateStmt(), Servername: ExternalServer, Options: x.options}
	return &pg.Node{Node: &pg.Node_CreateForeignTableStmt{CreateForeignTableStmt: statement}}
}

var locationEscaper = strings.NewReplacer(`\`, `\\`, `|`, `\|`)

// SplitLocations returns the locations in the option location_uris, which has a bar between two.
func SplitLocations(joined string) (locations []string) {
	var location []byte
	for i := 0; i < len(joined); i++ {
		switch {
		case joined[i] == '|':
			locations = append(locations, string(location))
			location = nil
			continue
		case joined[i] == '\\' && i+1 < len(joined):
			i++
		}
		location = append(location, joined[i])
	}
	return append(locations, string(location))
}

// externalReader reads the clauses of CREATE EXTERNAL TABLE.
type externalReader struct {
	tokenReader
	External
}

// liftExternal leaves a plain CREATE TABLE of a statement that has the word EXTERNAL at a token.
func (l *lifter) liftExternal(at int) (_ *External, distribution *Distribution) {
	r := &externalReader{tokenReader: l.readerAt(at + 1)}
	r.take("web")
	first := at
	if l.is(at-1, "readable") || l.is(at-1, "writable") {
		first--
	}
	l.replace(first, r.next, "")

	r.skipThroughBracketed()
	clauses := r.next
	r.readLocations()
	r.readFormat()
	if r.take("options") {
		r.expect("(")
		if !r.take(")") {
			panic(pgerr.Unsupported("OPTIONS of an external table").At(l.tokens[r.next-1].Start))
		}
	}
	if r.take("encoding") {
		r.take("=")
		r.add("encoding", r.literal())
	}
	if l.is(r.next, "log") || l.is(r.next, "segment") {
		r.readRejectLimit()
	}
	r.add("is_writable", strconv.FormatBool(l.is(at-1, "writable")))
	l.replace(clauses, r.next, "")

	if l.is(r.next, "distributed") {
		distribution = l.liftDistribution(r.next)
	} else if r.next < len(l.tokens) && !l.is(r.next, ";") {
		panic(l.syntaxError(r.next))
	}
	return &r.External, distribution
}

func (r *externalReader) add(name, value string) {
	r.options = append(r.options, pg.MakeSimpleDefElemNode(name, pg.MakeStrNode(value), r.tokens[r.next-1].Start))
}

// literal reads a string, in any of the ways to write one.
func (r *externalReader) literal() string {
	if r.next >= len(r.tokens) || r.tokens[r.next].Token != pg.Token_SCONST && r.tokens[r.next].Token != pg.Token_USCONST {
		panic(r.syntaxError(r.next))
	}
	tree := pgerr.MustAt(parseTree("SELECT " + r.text(r.next)))(r.tokens[r.next].Start)
	r.next++
	return tree.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Val.GetAConst().GetSval().GetSval()
}

// ErrExternalCommand refuses EXECUTE in place of LOCATION.
func ErrExternalCommand() *pgerr.Error {
	return pgerr.Unsupported("an external table that runs a command").
		Hint(`Have the command write a file, and name that in LOCATION; or pipe it into gpgo load, or use psql's \copy with PROGRAM.`)
}

func (r *externalReader) readLocations() {
	if r.is(r.next, "execute") {
		panic(ErrExternalCommand().At(r.tokens[r.next].Start))
	}
	r.expect("location")
	r.expect("(")
	var locations []string
	for more := true; more; more = r.take(",") {
		locations = append(locations, locationEscaper.Replace(r.literal()))
	}
	r.expect(")")
	r.add("location_uris", strings.Join(locations, "|"))
	// Each location is read once, whoever does it.
	_ = r.take("on", "all") || r.take("on", "master") || r.take("on", "coordinator")
}

func (r *externalReader) readFormat() {
	r.expect("format")
	format := strings.ToLower(r.literal())
	r.add("format", format)
	if format == "custom" {
		panic(pgerr.Unsupported("an external table with a custom format").
			Hint("For Parquet or JSON, create a view over read_parquet or read_json, and write with COPY TO.").At(r.tokens[r.next-1].Start))
	}
	if !r.take("(") {
		return
	}
	for !r.take(")") {
		switch name := r.word(r.next); {
		case r.take(","):
		case r.take("header"):
			r.add("header", "true")
		case r.take("fill", "missing", "fields"):
			r.add("fill_missing_fields", "true")
		case r.take("force", "not", "null"):
			r.add("force_not_null", r.columns())
		case r.take("force", "quote"):
			r.add("force_quote", r.columns())
		case slices.Contains(formatOptions, name):
			r.next++
			_ = r.take("as") || r.take("=")
			r.add(name, r.literal())
		default:
			panic(r.syntaxError(r.next))
		}
	}
}

// formatOptions are those that take a string.
var formatOptions = []string{"delimiter", "null", "escape", "quote", "newline"}

// columns reads a star, or names with commas between them.
func (r *externalReader) columns() string {
	if r.take("*") {
		return "*"
	}
	var names []string
	for more := true; more; more = r.take(",") {
		names = append(names, Quote(r.identifier(r.next)))
		r.next++
	}
	return strings.Join(names, ",")
}

func (r *externalReader) readRejectLimit() {
	var limit *RejectLimit
	limit, r.next = r.rejectLimit(r.next)
	unit := "rows"
	if limit.Percent {
		unit = "percent"
	}
	r.add("reject_limit", strconv.FormatInt(limit.Count, 10))
	r.add("reject_limit_type", unit)
	r.add("log_errors", strconv.FormatBool(limit.LogErrors))
}
