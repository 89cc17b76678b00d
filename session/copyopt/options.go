// Package copyopt checks the options of a COPY statement, with PostgreSQL's errors, and those of an external table.
//
// This package is part of the engine's inside and has no stable API.
package copyopt

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/charset"
)

// Options are those of a COPY, or of an external table.
type Options struct {
	// Encoding is that of COPY TO. Its Format and Copy also hold for COPY FROM, where the content tells the compression.
	file.Encoding
	PartitionBy []string
	// Overwrite and Append say what becomes of the files that a folder already has.
	Overwrite, Append bool
	// Newline is as gpfdist.Dialect has it. Readers find it out for themselves.
	Newline int
}

// Parse checks a statement's options, in either syntax, and its SEGMENT REJECT LIMIT, which may be nil.
// Text and CSV are in the client's encoding unless an option names another.
func Parse(stmt *pg.CopyStmt, limit *parse.RejectLimit, client *charset.Charset) (_ *Options, err error) {
	defer pgerr.Catch(&err)
	given := settings.Options(stmt.Options)
	o := &pgcopy.Options{Dialect: csv.Dialect{Delimiter: '\t', Null: `\N`, Quote: '"'}, Encoding: client}
	all := &Options{Encoding: file.Encoding{Copy: o}}
	if format := given["format"]; format != nil {
		name := choice(format, "text", "csv", "binary", "parquet", "json")
		all.Format = map[string]tabular.Format{"parquet": tabular.Parquet, "json": tabular.JSON}[name]
		o.Binary = name == "binary"
		if name == "csv" {
			o.Quoting = csv.Quotes
		}
	}
	if o.IsCSV() {
		o.Delimiter, o.Null = ',', ""
	}
	for _, n := range stmt.Options {
		option := n.GetDefElem()
		if !all.setForFiles(option, stmt) && !all.setForGreenplum(option, stmt.IsFrom) {
			setForPostgres(o, option, stmt.IsFrom)
		}
	}
	all.checkForFiles(stmt, limit)
	if limit != nil {
		setSegmentRejectLimit(o, limit, stmt.IsFrom)
	}
	if given["escape"] == nil {
		o.Escape = o.Quote
	}
	check(o)
	if o.HasMarker {
		checkDefaultMarker(o)
	}
	return all, nil
}

// setForGreenplum applies an option, or a value of one, that only Greenplum has. It reports whether it was such a one.
func (all *Options) setForGreenplum(option *pg.DefElem, from bool) bool {
	o := all.Copy
	isText := !o.Binary && all.Format == ""
	isOff := strings.EqualFold(option.Arg.GetString_().GetSval(), "off")
	switch name := option.Defname; {
	case !isText:
		return false
	case name == "fill_missing_fields":
		o.FillMissing = settings.IsOn(option)
		if o.FillMissing && !from {
			panic(pgerr.Unsupported("FILL MISSING FIELDS when writing"))
		}
	case name == "newline":
		all.Newline = slices.Index([]string{"", "LF", "CR", "CRLF"}, strings.ToUpper(argument(option)))
		if all.Newline < 0 {
			panic(pgerr.New(pgerr.InvalidParameterValue, `invalid value for NEWLINE "%s"`, argument(option)).Hint("Use 'LF', 'CR' or 'CRLF'."))
		}
		if all.Newline > 1 && !from {
			panic(pgerr.Unsupported("NEWLINE when writing"))
		}
	case name == "delimiter" && isOff:
		o.Delimiter = 0
	case name == "escape" && !o.IsCSV() && isOff:
		o.Quoting = csv.Literal
	case name == "escape" && !o.IsCSV():
		return argument(option) == `\` // which is the default
	default:
		return false
	}
	return true
}

// checkApplies refuses an option, named in upper case, that does not go with the format or the direction.
func checkApplies(o *pgcopy.Options, name string, from bool) {
	require := requirementsOf(name)
	switch name {
	case "DELIMITER", "NULL", "DEFAULT", "ON_ERROR":
		require(!o.Binary, pgerr.SyntaxError, "cannot specify %s in BINARY mode")
	case "QUOTE", "ESCAPE", "FORCE_QUOTE", "FORCE_NOT_NULL", "FORCE_NULL":
		require(o.IsCSV(), pgerr.FeatureNotSupported, "COPY %s requires CSV mode")
	}
	switch name {
	case "FORCE_QUOTE":
		require(!from, pgerr.FeatureNotSupported, "COPY %s cannot be used with COPY FROM")
	case "FORCE_NOT_NULL", "FORCE_NULL", "ON_ERROR", "FREEZE":
		require(from, pgerr.InvalidParameterValue, "COPY %s cannot be used with COPY TO")
	}
}

// requirementsOf returns an assertion whose error message has a %s for an option's name.
func requirementsOf(name string) func(ok bool, code pgerr.Code, format string) {
	return func(ok bool, code pgerr.Code, format string) {
		if !ok {
			panic(pgerr.New(code, format, name))
		}
	}
}

// setForPostgres applies one of PostgreSQL's own options.
func setForPostgres(o *pgcopy.Options, option *pg.DefElem, from bool) {
	name := strings.ToUpper(option.Defname)
	checkApplies(o, name, from)
	require := requirementsOf(name)
	columns := pgcopy.ColumnList{
		Option: name,
		All:    option.Arg.GetAStar() != nil,
		Names:  parse.Strings(option.Arg.GetList().GetItems()),
	}
	switch name {
	case "FORMAT":
	case "FREEZE": // rows need no freezing
		settings.IsOn(option) // for its check of the value
	case "DELIMITER":
		o.Delimiter = character(option)
	case "QUOTE":
		o.Quote = character(option)
	case "ESCAPE":
		o.Escape = character(option)
	case "NULL":
		o.Null = argument(option)
	case "HEADER":
		o.MatchHeader = strings.EqualFold(option.Arg.GetString_().GetSval(), "match")
		o.Header = o.MatchHeader || settings.IsOn(option)
		require(!o.Header || !o.Binary, pgerr.FeatureNotSupported, "cannot specify %s in BINARY mode")
		require(from || !o.MatchHeader, pgerr.FeatureNotSupported, `cannot use "match" with %s in COPY TO`)
	case "FORCE_QUOTE":
		o.QuotedColumns = columns
	case "FORCE_NOT_NULL":
		o.NotNullColumns = columns
	case "FORCE_NULL":
		o.NullColumns = columns
	case "ENCODING":
		var err error
		if o.Encoding, err = charset.Find(argument(option)); err != nil {
			panic(pgerr.From(err).At(option.Location))
		}
	case "ON_ERROR":
		o.IgnoreErrors = choice(option, "stop", "ignore") == "ignore"
	case "LOG_VERBOSITY":
		o.Silent = choice(option, "default", "verbose", "silent") == "silent"
	case "REJECT_LIMIT":
		o.RejectLimit, _ = strconv.ParseInt(argument(option), 10, 64)
		require(o.RejectLimit > 0, pgerr.InvalidParameterValue, "%s must be greater than zero")
	case "DEFAULT":
		require(from, pgerr.FeatureNotSupported, "COPY %s cannot be used with COPY TO")
		o.HasMarker = true
		o.Marker = argument(option)
	default:
		panic(pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, option.Defname).At(option.Location))
	}
}

func setSegmentRejectLimit(o *pgcopy.Options, limit *parse.RejectLimit, from bool) {
	switch {
	case !from || o.Binary || !limit.Percent && limit.Count < 2:
		panic(pgerr.New(pgerr.InvalidParameterValue, "SEGMENT_REJECT_LIMIT must be 2 or more, on COPY FROM in text or CSV"))
	case !limit.Percent:
		// It fails on reaching the count, where REJECT_LIMIT does on passing it.
		o.RejectLimit = limit.Count - 1
	case limit.Count < 1 || limit.Count > 100:
		panic(pgerr.New(pgerr.InvalidParameterValue, "segment reject limit in PERCENT must be between 1 and 100"))
	default:
		o.RejectPercent = limit.Count
	}
	o.LogErrors = limit.LogErrors
	o.IgnoreErrors = true
	o.IgnoreMalformed = true
}

func check(o *pgcopy.Options) {
	var problem string
	switch {
	case o.Delimiter == '\n' || o.Delimiter == '\r':
		problem = "COPY delimiter cannot be newline or carriage return"
	case strings.ContainsAny(o.Null, "\r\n"):
		problem = "COPY null representation cannot use newline or carriage return"
	case !o.IsCSV() && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, o.Delimiter) >= 0:
		problem = `COPY delimiter cannot be "` + string(rune(o.Delimiter)) + `"`
	case o.IsCSV() && o.Delimiter == o.Quote:
		problem = "COPY delimiter and quote must be different"
	case strings.IndexByte(o.Null, o.Delimiter) >= 0:
		problem = "COPY delimiter character must not appear in the NULL specification"
	case o.IsCSV() && strings.IndexByte(o.Null, o.Quote) >= 0:
		problem = "CSV quote character must not appear in the NULL specification"
	case o.RejectLimit > 0 && !o.IgnoreErrors:
		problem = "COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE"
	default:
		return
	}
	panic(pgerr.New(pgerr.InvalidParameterValue, "%s", problem))
}

func checkDefaultMarker(o *pgcopy.Options) {
	switch marker := o.Marker; {
	case strings.ContainsAny(marker, "\r\n"):
		panic(pgerr.New(pgerr.InvalidParameterValue, "COPY default representation cannot use newline or carriage return"))
	case strings.IndexByte(marker, o.Delimiter) >= 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "COPY delimiter character must not appear in the DEFAULT specification"))
	case o.IsCSV() && strings.IndexByte(marker, o.Quote) >= 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "CSV quote character must not appear in the DEFAULT specification"))
	case marker == o.Null:
		panic(pgerr.New(pgerr.FeatureNotSupported, "NULL specification and DEFAULT specification cannot be the same"))
	}
}

func argument(option *pg.DefElem) string {
	if option.Arg == nil || option.Arg.GetList() != nil || option.Arg.GetAStar() != nil {
		panic(pgerr.New(pgerr.SyntaxError, "%s requires a parameter", option.Defname))
	}
	return settings.Argument(option.Arg)
}

func character(option *pg.DefElem) byte {
	text := argument(option)
	if len(text) != 1 {
		panic(pgerr.New(pgerr.FeatureNotSupported, "COPY %s must be a single one-byte character", option.Defname))
	}
	return text[0]
}

func choice(option *pg.DefElem, choices ...string) string {
	word := strings.ToLower(argument(option))
	if !slices.Contains(choices, word) {
		panic(pgerr.New(pgerr.InvalidParameterValue, `COPY %s "%s" not recognized`, option.Defname, argument(option)).At(option.Location))
	}
	return word
}
