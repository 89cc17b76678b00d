// Package copyio reads and writes COPY's text, CSV and binary formats.
//
// Input is cut into chunks of whole rows, which are parsed on all cores and
// handed on in order. The first error in the input is the one reported.
//
// This package is part of the engine's inside and has no stable API.
package copyio

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"golang.org/x/text/encoding/charmap"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Options is the checked options of a COPY statement.
type Options struct {

	// Binary is the format that the protocol announces.
	Binary bool
	// HasDefaultMarker is set if a field can ask for its column's default.
	HasDefaultMarker bool

	csv                      bool
	delimiter, quote, escape byte
	null, defaultMarker      string
	header, matchHeader      bool
	encoding                 *charmap.Charmap // nil is UTF-8

	forceQuote, forceNotNull, forceNull columnList

	ignoreErrors, silent bool
	rejectLimit          int64 // zero is none
	// ignoreMalformed passes over rows with too few or too many fields as well.
	ignoreMalformed bool
}

// columnList is the argument of a FORCE option.
type columnList struct {
	option string
	all    bool
	names  []string
}

// marks returns which of the copied columns the list has.
func (l columnList) marks(columns []string) ([]bool, error) {
	marks := slices.Repeat([]bool{l.all}, len(columns))
	for _, name := range l.names {
		at := slices.Index(columns, name)
		if at < 0 {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, l.option, name)
		}
		marks[at] = true
	}
	return marks, nil
}

// ParseOptions checks a statement's options, in either syntax, and its SEGMENT REJECT LIMIT, which may be nil.
func ParseOptions(stmt *pg.CopyStmt, limit *parse.RejectLimit) (_ *Options, err error) {
	defer pgerr.Catch(&err)
	given := settings.Options(stmt.Options)
	o := &Options{delimiter: '\t', null: `\N`, quote: '"'}
	if format := given["format"]; format != nil {
		name := choice(format, "text", "csv", "binary")
		o.csv, o.Binary = name == "csv", name == "binary"
	}
	if o.csv {
		o.delimiter, o.null = ',', ""
	}
	for _, n := range stmt.Options {
		o.set(n.GetDefElem(), stmt.IsFrom)
	}
	if limit != nil {
		o.setSegmentRejectLimit(limit, stmt.IsFrom)
	}
	if given["escape"] == nil {
		o.escape = o.quote
	}
	o.check()
	if o.HasDefaultMarker {
		o.checkDefaultMarker()
	}
	return o, nil
}

func (o *Options) set(option *pg.DefElem, from bool) {
	name := strings.ToUpper(option.Defname)
	require := func(ok bool, code pgerr.Code, format string) {
		if !ok {
			panic(pgerr.New(code, format, name))
		}
	}
	switch name {
	case "DELIMITER", "NULL", "DEFAULT", "ON_ERROR":
		require(!o.Binary, pgerr.SyntaxError, "cannot specify %s in BINARY mode")
	case "QUOTE", "ESCAPE", "FORCE_QUOTE", "FORCE_NOT_NULL", "FORCE_NULL":
		require(o.csv, pgerr.FeatureNotSupported, "COPY %s requires CSV mode")
	}
	switch name {
	case "FORCE_QUOTE":
		require(!from, pgerr.FeatureNotSupported, "COPY %s cannot be used with COPY FROM")
	case "FORCE_NOT_NULL", "FORCE_NULL", "ON_ERROR", "FREEZE":
		require(from, pgerr.InvalidParameterValue, "COPY %s cannot be used with COPY TO")
	}
	columns := columnList{name, option.Arg.GetAStar() != nil, parse.Strings(option.Arg.GetList().GetItems())}
	switch name {
	case "FORMAT":
	case "FREEZE": // rows need no freezing
		settings.IsOn(option)
	case "DELIMITER":
		o.delimiter = character(option)
	case "QUOTE":
		o.quote = character(option)
	case "ESCAPE":
		o.escape = character(option)
	case "NULL":
		o.null = argument(option)
	case "HEADER":
		o.matchHeader = strings.EqualFold(option.Arg.GetString_().GetSval(), "match")
		o.header = o.matchHeader || settings.IsOn(option)
		require(!o.header || !o.Binary, pgerr.FeatureNotSupported, "cannot specify %s in BINARY mode")
		require(from || !o.matchHeader, pgerr.FeatureNotSupported, `cannot use "match" with %s in COPY TO`)
	case "FORCE_QUOTE":
		o.forceQuote = columns
	case "FORCE_NOT_NULL":
		o.forceNotNull = columns
	case "FORCE_NULL":
		o.forceNull = columns
	case "ENCODING":
		var err error
		if o.encoding, err = types.Encoding(argument(option)); err != nil {
			panic(pgerr.From(err).At(option.Location))
		}
	case "ON_ERROR":
		o.ignoreErrors = choice(option, "stop", "ignore") == "ignore"
	case "LOG_VERBOSITY":
		o.silent = choice(option, "default", "verbose", "silent") == "silent"
	case "REJECT_LIMIT":
		o.rejectLimit, _ = strconv.ParseInt(argument(option), 10, 64)
		require(o.rejectLimit > 0, pgerr.InvalidParameterValue, "%s must be greater than zero")
	case "DEFAULT":
		require(from, pgerr.FeatureNotSupported, "COPY %s cannot be used with COPY TO")
		o.HasDefaultMarker, o.defaultMarker = true, argument(option)
	default:
		panic(pgerr.New(pgerr.SyntaxError, `option "%s" not recognized`, option.Defname).At(option.Location))
	}
}

func (o *Options) setSegmentRejectLimit(limit *parse.RejectLimit, from bool) {
	if !from || o.Binary || limit.Rows < 2 {
		panic(pgerr.New(pgerr.InvalidParameterValue, "SEGMENT_REJECT_LIMIT must be 2 or more, on COPY FROM in text or CSV"))
	}
	// It fails on reaching the count, where REJECT_LIMIT does on passing it.
	o.rejectLimit = limit.Rows - 1
	o.ignoreErrors = true
	o.ignoreMalformed = true
}

func (o *Options) check() {
	var problem string
	switch {
	case o.delimiter == '\n' || o.delimiter == '\r':
		problem = "COPY delimiter cannot be newline or carriage return"
	case strings.ContainsAny(o.null, "\r\n"):
		problem = "COPY null representation cannot use newline or carriage return"
	case !o.csv && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, o.delimiter) >= 0:
		problem = `COPY delimiter cannot be "` + string(rune(o.delimiter)) + `"`
	case o.csv && o.delimiter == o.quote:
		problem = "COPY delimiter and quote must be different"
	case strings.IndexByte(o.null, o.delimiter) >= 0:
		problem = "COPY delimiter character must not appear in the NULL specification"
	case o.csv && strings.IndexByte(o.null, o.quote) >= 0:
		problem = "CSV quote character must not appear in the NULL specification"
	case o.rejectLimit > 0 && !o.ignoreErrors:
		problem = "COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE"
	default:
		return
	}
	panic(pgerr.New(pgerr.InvalidParameterValue, "%s", problem))
}

func (o *Options) checkDefaultMarker() {
	switch marker := o.defaultMarker; {
	case strings.ContainsAny(marker, "\r\n"):
		panic(pgerr.New(pgerr.InvalidParameterValue, "COPY default representation cannot use newline or carriage return"))
	case strings.IndexByte(marker, o.delimiter) >= 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "COPY delimiter character must not appear in the DEFAULT specification"))
	case o.csv && strings.IndexByte(marker, o.quote) >= 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "CSV quote character must not appear in the DEFAULT specification"))
	case marker == o.null:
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
