package parse

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// liftClauses returns sql in PostgreSQL's grammar, and the clauses that it took out, by where
// their statement starts. It overwrites them with spaces, so no location moves:
//
//	CREATE TABLE t (a int) DISTRIBUTED BY (a);
//	CREATE TABLE t (a int)                   ;
func liftClauses(sql string) (standard string, clauses map[int32]Clauses, err error) {
	defer pgerr.Catch(&err)
	tokens, err := Tokens(sql)
	if err != nil {
		return "", nil, err
	}
	out := []byte(sql)
	clauses = map[int32]Clauses{}
	for len(tokens) > 0 {
		end := 1 + slices.IndexFunc(tokens, func(t *pg.ScanToken) bool { return t.Token == semicolon })
		if end == 0 {
			end = len(tokens)
		}
		l := lifter{sql, out, tokens[:end]}
		if lifted := l.statement(); lifted != (Clauses{}) {
			clauses[tokens[0].Start] = lifted
		}
		tokens = tokens[end:]
	}
	return string(out), clauses, nil
}

func (l *lifter) statement() (lifted Clauses) {
	if l.is(0, "copy") {
		return Clauses{RejectLimit: l.liftRejectLimit(), CopiesJSON: l.liftFormatJSON(), CopyOptions: l.liftCopyOptions()}
	}
	if resource := l.liftResourceStatement(); resource != nil {
		return Clauses{Resource: resource}
	}
	lifted.RoleResources = l.liftRoleResources()
	lifted.CreatesExternalTables = l.liftExternalTableRights()
	if l.is(0, "create", "ordered", "aggregate") {
		l.replace(1, 2, "") // any aggregate takes ORDER BY
	}
	if slices.Contains([]string{"create", "alter", "drop"}, l.word(0)) && (l.is(1, "protocol") || l.is(1, "trusted", "protocol")) {
		panic(pgerr.Unsupported("Greenplum's PROTOCOL").At(l.tokens[0].Start))
	}
	if l.is(0, "analyze") {
		l.liftAnalyzeWords()
	}
	if l.is(0, "comment", "on", "external", "table") {
		l.replace(2, 3, "foreign")
	}
	if (l.is(0, "drop") || l.is(0, "alter")) && l.is(1, "external") {
		end := 2
		if l.is(end, "web") {
			end++
		}
		l.replace(1, end, "foreign")
	}
	if l.is(1, "function") || l.is(0, "create", "or", "replace", "function") {
		lifted.OnAllSegments = l.liftFunctionTraits()
	}
	if !l.definesTable(&lifted) {
		return lifted
	}
	lifted.Encodings = l.readEncodings()
	depth := 0
	for i := 0; i < len(l.tokens); i++ {
		switch {
		case l.is(i, "("):
			depth++
			if depth == 1 && slices.Contains([]string{"with", "set", "reset"}, l.word(i-1)) {
				l.liftDottedOptions(i)
			}
		case l.is(i, ")"):
			depth--
		case l.is(i, "orientation", "=", "row"):
			l.replace(i+2, i+3, RowOrientation)
		case l.is(i, "encoding", "(") && l.is(i+3, "="):
			l.liftEncoding(i)
		case depth > 0:
		case l.is(0, "alter") && l.is(i, "expand", "table"):
			panic(pgerr.Unsupported("EXPAND TABLE").Detail("Every table already spans all segments.").At(l.tokens[i].Start))
		case l.is(i, "set", "with", "("):
			l.replace(i+1, i+2, "")
		case l.is(0, "alter") && l.startsPartitionAction(i) && (lifted.PartitionAction != nil || !l.isStandard()):
			i = l.liftPartitionAction(i, &lifted) - 1
		case lifted.PartitionBy == nil && l.is(i, "partition", "by"):
			lifted.PartitionBy, i = l.liftPartitionBy(i)
			i--
		case l.is(i, "for", "values", "from", "("):
			l.liftRangeWords(i, &lifted)
		case lifted.Distribution == nil && l.is(i, "distributed"):
			lifted.Distribution = l.liftDistribution(i)
		}
	}
	return lifted
}

// liftAnalyzeWords takes out ROOTPARTITION [ALL] and FULLSCAN. Statistics come with the rows, so they have nothing to choose.
func (l *lifter) liftAnalyzeWords() {
	at := 1
	if l.is(at, "verbose") {
		at++
	}
	namesTable := !slices.Contains([]string{"", ";", "(", ",", "."}, l.text(at+1))
	switch {
	case l.is(at, "rootpartition", "all"):
		l.replace(at, at+2, "")
	case namesTable && (l.is(at, "rootpartition") || l.is(at, "fullscan")):
		l.replace(at, at+1, "")
	}
}

// functionTraits only tell Greenplum what a function's body does, and where it can do that. In gpgo it can anywhere.
var functionTraits = []string{
	"no sql", "contains sql", "reads sql data", "modifies sql data",
	"execute on any", "execute on master", "execute on coordinator", "execute on initplan",
}

// liftFunctionTraits reports whether the function is to EXECUTE ON ALL SEGMENTS, if the statement says where.
func (l *lifter) liftFunctionTraits() (onAllSegments *bool) {
	for i := range l.tokens {
		if l.is(i, "execute", "on") {
			onAllSegments = new(l.is(i+2, "all", "segments"))
		}
		if l.is(i, "execute", "on", "all", "segments") {
			l.replaceTrait(i, 4)
		}
		for _, trait := range functionTraits {
			if words := strings.Fields(trait); l.is(i, words...) {
				l.replaceTrait(i, len(words))
			}
		}
	}
	return onAllSegments
}

// replaceTrait blanks one. ALTER FUNCTION needs an action in its place, and COST changes nothing.
func (l *lifter) replaceTrait(at, words int) {
	if l.is(0, "alter") {
		l.replace(at, at+words, "cost 1")
	} else {
		l.replace(at, at+words, "")
	}
}

// liftRejectLimit takes out COPY's SEGMENT REJECT LIMIT, if it has one.
func (l *lifter) liftRejectLimit() *RejectLimit {
	for i := range l.tokens {
		if l.is(i, "log", "errors") || l.is(i, "segment", "reject", "limit") {
			limit, end := l.rejectLimit(i)
			l.replace(i, end, "")
			return limit
		}
	}
	return nil
}

// liftFormatJSON makes COPY's option FORMAT json one that parses. restoreFormatJSON puts it back into the tree.
func (l *lifter) liftFormatJSON() (found bool) {
	depth, pastQuery := 0, false
	for i := range l.tokens {
		switch {
		case l.is(i, "("):
			depth++
		case l.is(i, ")"):
			depth--
		case depth == 0 && (l.is(i, "to") || l.is(i, "from")):
			pastQuery = true
		case depth == 1 && pastQuery && l.is(i, "format", "json") && (l.is(i-1, "(") || l.is(i-1, ",")):
			l.replace(i+1, i+2, "csv")
			return true
		}
	}
	return false
}

func restoreFormatJSON(statement *pg.CopyStmt) {
	for _, n := range statement.Options {
		if option := n.GetDefElem(); option.Defname == "format" {
			option.Arg = pg.MakeStrNode("json")
		}
	}
}

// rejectLimit reads [LOG ERRORS] SEGMENT REJECT LIMIT, and returns the token after it.
func (l *lifter) rejectLimit(at int) (limit *RejectLimit, end int) {
	limit = &RejectLimit{LogErrors: l.is(at, "log", "errors")}
	if limit.LogErrors {
		at += 2
	}
	if l.is(at, "into") || l.is(at, "persistently") {
		panic(pgerr.Unsupported("LOG ERRORS %s", strings.ToUpper(l.text(at))).
			Hint("Write LOG ERRORS alone, and read the rows with gp_read_error_log.").At(l.tokens[at].Start))
	}
	if !l.is(at, "segment", "reject", "limit") {
		panic(l.syntaxError(at))
	}
	end = at + 4
	if end > len(l.tokens) || l.tokens[at+3].Token != pg.Token_ICONST {
		panic(l.syntaxError(at + 3))
	}
	limit.Count, _ = strconv.ParseInt(l.text(at+3), 10, 64) // a count that is not decimal is zero, which is refused later
	limit.Percent = l.is(end, "percent")
	if limit.Percent || l.is(end, "rows") {
		end++
	}
	return limit, end
}

// definesTable reports whether the statement creates or alters a table or a materialized view.
func (l *lifter) definesTable(lifted *Clauses) bool {
	i := 0
	if l.is(0, "explain") {
		i = slices.IndexFunc(l.tokens, func(t *pg.ScanToken) bool { return t.Token == pg.Token_CREATE })
	}
	if !l.is(i, "create") && !l.is(i, "alter") {
		return false
	}
	for i++; slices.Contains([]string{"global", "local", "temp", "temporary", "unlogged", "readable", "writable"}, l.word(i)); {
		i++
	}
	switch {
	case l.is(i, "external"):
		if l.is(0, "create") {
			lifted.External, lifted.Distribution = l.liftExternal(i)
		}
		return false
	case l.is(i, "foreign", "table"):
		i++
	case l.is(i, "incremental", "materialized"):
		l.replace(i, i+1, "")
		lifted.Incremental = true
		i++
	}
	return l.is(i, "table") || l.is(i, "materialized")
}

// liftDottedOptions spells Hudi's option names, which have more dots than the grammar allows, with underscores.
func (l *lifter) liftDottedOptions(open int) {
	for i := open; i < len(l.tokens) && !l.is(i, ")"); i++ {
		if !l.is(i, "hoodie") {
			continue
		}
		for ; l.is(i+1, "."); i += 2 {
			l.replace(i+1, i+2, "_")
		}
	}
}

func (l *lifter) liftDistribution(at int) *Distribution {
	clause := &Distribution{Location: l.tokens[at].Start}
	end := at + 2
	switch {
	case l.is(at+1, "randomly"):
	case l.is(at+1, "replicated"):
		clause.Replicated = true
	case l.is(at+1, "by"):
		end = l.distributionKeys(clause, end)
	default:
		return nil
	}
	if l.is(at-1, "set") {
		// ALTER TABLE needs an action in its place, and this one changes nothing.
		l.replace(at, end, "(reorganize)")
	} else {
		l.replace(at, end, "")
	}
	return clause
}

// distributionKeys reads (column [operator class], …) from its opening parenthesis, and returns the token after it.
func (l *lifter) distributionKeys(clause *Distribution, open int) (end int) {
	if !l.is(open, "(") {
		panic(l.syntaxError(open))
	}
	for i := open + 1; ; i++ {
		clause.Columns = append(clause.Columns, l.identifier(i))
		i++
		class := ""
		if l.is(i+1, ".") {
			i += 2
		}
		if !l.is(i, ",") && !l.is(i, ")") {
			class = l.identifier(i)
			i++
		}
		clause.Classes = append(clause.Classes, class)
		if l.is(i, ")") {
			return i + 1
		}
		if !l.is(i, ",") {
			panic(l.syntaxError(i))
		}
	}
}
