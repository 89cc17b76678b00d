package copyopt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/source/gpfdist"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// External is the options of an external table.
type External struct {
	// Encoding has the Format tabular.Parquet, or else the options of COPY's text or CSV.
	file.Encoding
	Locations []string
	Writable  bool
	// Newline is as gpfdist.Dialect has it. Readers find it out for themselves.
	Newline int
	// Limit is nil if no row may be bad.
	Limit *parse.RejectLimit
}

// externalOptions has the options that are not COPY's. Greenplum 7 dumps the last two, which say nothing more.
var externalOptions = []string{"location_uris", "is_writable", "reject_limit", "reject_limit_type", "log_errors", "format_type", "execute_on"}

// ParseExternal checks an external table's options.
func ParseExternal(options catalog.Options) (_ *External, err error) {
	defer pgerr.Catch(&err)
	x := &External{Locations: parse.SplitLocations(options.Get("location_uris")), Writable: isOn(options, "is_writable")}
	if options.Index("command") >= 0 {
		return nil, parse.ErrExternalCommand()
	}
	if format := strings.ToLower(options.Get("format")); !slices.Contains([]string{"text", "csv", "parquet"}, format) {
		return nil, pgerr.Unsupported(`an external table with the format "%s"`, format).
			Hint("Use 'TEXT', 'CSV' or 'PARQUET'. For JSON, create a view over read_json.")
	}
	x.setLimit(options)
	stmt := &pg.CopyStmt{IsFrom: !x.Writable}
	for _, option := range options {
		if !slices.Contains(externalOptions, option.Name) {
			stmt.Options = append(stmt.Options, copyOption(option))
		}
	}
	parsed := pgerr.Must(Parse(stmt, x.Limit, nil))
	x.Encoding = parsed.Encoding
	x.Newline = parsed.Newline
	x.Copy.External = true
	for i, location := range x.Locations {
		x.checkLocation(i)
		x.checkOptionsFor(location)
	}
	return x, nil
}

func isOn(options catalog.Options, name string) bool {
	return options.Index(name) >= 0 && settings.IsOn(&pg.DefElem{Defname: name, Arg: pg.MakeStrNode(options.Get(name))})
}

// logsErrors reads the option log_errors, which Greenplum 7 spells in several ways.
func logsErrors(options catalog.Options) bool {
	switch value := options.Get("log_errors"); value {
	case "enable", "disable":
		return value == "enable"
	case "persistently", "p":
		panic(pgerr.Unsupported("LOG ERRORS PERSISTENTLY"))
	}
	return isOn(options, "log_errors")
}

func (x *External) setLimit(options catalog.Options) {
	unit := options.Get("reject_limit_type")
	if options.Index("reject_limit") < 0 {
		if unit != "" || logsErrors(options) {
			panic(pgerr.New(pgerr.InvalidParameterValue, "LOG ERRORS and a unit need a reject limit"))
		}
		return
	}
	count, err := strconv.ParseInt(options.Get("reject_limit"), 10, 32)
	switch {
	case x.Writable:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "single row error handling may not be used with a writable external table"))
	case err != nil || !slices.Contains([]string{"", "rows", "r", "percent", "p"}, unit):
		panic(pgerr.New(pgerr.InvalidParameterValue, "a reject limit must be a whole number of rows or percent"))
	}
	x.Limit = &parse.RejectLimit{Count: count, Percent: strings.HasPrefix(unit, "p"), LogErrors: logsErrors(options)}
}

// numberedEncodings has the commonest of the numbers by which Greenplum 7 dumps an encoding.
var numberedEncodings = map[string]string{"0": "SQL_ASCII", "6": "UTF8", "8": "LATIN1", "9": "LATIN2", "16": "LATIN9", "23": "WIN1251", "24": "WIN1252"}

// copyOption returns an option as COPY's grammar would give it.
func copyOption(option catalog.Option) *pg.Node {
	value := pg.MakeStrNode(option.Value)
	switch option.Name {
	case "force_quote", "force_not_null":
		names, ok := parse.SplitNames(option.Value, ',')
		if option.Value == "*" {
			value = pg.MakeAStarNode()
		} else if ok {
			value = pg.MakeListNode(syntax.NameNodes(names...))
		} else {
			panic(pgerr.New(pgerr.InvalidParameterValue, `invalid list of columns for option "%s"`, option.Name))
		}
	case "encoding":
		value = pg.MakeStrNode(cmp.Or(numberedEncodings[option.Value], option.Value))
	case "format", "delimiter", "null", "escape", "quote", "header", "newline", "fill_missing_fields":
	default:
		panic(pgerr.New(pgerr.InvalidParameterValue, `an external table has no option "%s"`, option.Name))
	}
	return pg.MakeSimpleDefElemNode(option.Name, value, syntax.Nowhere)
}

// checkLocation refuses one that is repeated, or whose scheme the table cannot use.
func (x *External) checkLocation(i int) {
	location := x.Locations[i]
	scheme := objstore.Scheme(location)
	switch {
	case slices.Contains(x.Locations[:i], location):
		panic(pgerr.New(pgerr.InvalidTableDefinition, `location uri "%s" appears more than once`, objstore.Redact(location)))
	case scheme == gpfdist.Scheme:
		pgerr.Check(gpfdist.CheckLocation(location))
	case scheme == "":
		panic(pgerr.New(pgerr.InvalidName, `location "%s" is not a URL`, location).Hint("For a file on the server, write file://localhost/PATH."))
	case scheme == "pxf":
		panic(pgerr.Unsupported("a location that starts with pxf://").Hint("Create a view over read_parquet, read_csv or read_json, which take s3:// and https://."))
	case scheme == "s3" && strings.Contains(location, " config"), scheme == "s3" && strings.Contains(location, " region="):
		panic(pgerr.Unsupported("config or region in a location").Hint("Give the endpoint and the keys with CREATE SERVER and CREATE USER MAPPING."))
	case !slices.Contains([]string{"file", "s3", "http", "https"}, scheme):
		panic(pgerr.Unsupported("a location that starts with %s://", scheme).Hint("Use file://, s3://, https:// or gpfdist://."))
	case x.Writable && strings.HasPrefix(scheme, "http"):
		panic(pgerr.Unsupported("a writable external table on a web server").Hint("Use file://, s3:// or gpfdist://."))
	}
}

// checkOptionsFor refuses options that do not suit a location.
func (x *External) checkOptionsFor(location string) {
	scheme := objstore.Scheme(location)
	isFolder := scheme == "s3" || strings.HasSuffix(location, "/")
	isAppended := !isFolder || scheme == gpfdist.Scheme
	switch {
	case x.Format == tabular.Parquet && (scheme == gpfdist.Scheme || x.Writable && isAppended):
		panic(pgerr.Unsupported("Parquet through gpfdist, or appended to a file").Hint("Name a folder, with a slash at its end, or a prefix in S3."))
	case x.Writable && len(x.Locations) > 1 && scheme != gpfdist.Scheme:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "a writable external table can have several locations only with gpfdist"))
	case x.Writable && isAppended && x.Copy.Header:
		panic(pgerr.Unsupported("HEADER in a writable external table that appends to a file").Hint("Name a folder, with a slash at its end, or a prefix in S3."))
	}
}
