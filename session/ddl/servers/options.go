package servers

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/postgres/conninfo"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// optionRules are the options that one kind of object may have, each with the check of its value, if it has one.
type optionRules map[string]func(catalog.Option)

// wrapperRules are a wrapper's. Its table is nil if it has no foreign tables.
type wrapperRules struct{ server, mapping, table optionRules }

func anyValue(names ...string) optionRules {
	rules := optionRules{}
	for _, name := range names {
		rules[name] = nil
	}
	return rules
}

func (r optionRules) with(more optionRules) optionRules {
	maps.Copy(r, more)
	return r
}

func (r optionRules) without(names ...string) optionRules {
	for _, name := range names {
		delete(r, name)
	}
	return r
}

// postgresTuning may be a server's or a table's. Only updatable and batch_size have an effect.
var postgresTuning = optionRules{
	"updatable": boolean, "truncatable": boolean, "use_remote_estimate": boolean, "async_capable": boolean,
	"batch_size": positive, "fetch_size": positive, "analyze_sampling": nil,
}

var rulesOf = map[catalog.OID]wrapperRules{
	catalog.S3Wrapper.OID: {
		server:  optionRules{"scope": s3Scope, "endpoint": withoutKeys, "region": nil},
		mapping: anyValue("access_key_id", "secret_access_key", "session_token"),
	},
	catalog.PostgresWrapper.OID: {
		server: anyValue(slices.Concat(conninfo.Keys, conninfo.TrustedKeys)...).without("user", "password", "sslpassword").with(postgresTuning).
			with(anyValue("extensions", "fdw_startup_cost", "fdw_tuple_cost")).
			with(optionRules{"keep_connections": boolean, "parallel_commit": boolean, "parallel_abort": boolean}),
		mapping: anyValue("user", "password", "sslpassword", "sslcert", "sslkey").with(optionRules{"password_required": boolean}),
		table:   anyValue("schema_name", "table_name").with(postgresTuning),
	},
	catalog.TrinoWrapper.OID: {
		server:  optionRules{"url": webAddress, "catalog": nil, "schema": nil, "sslrootcert": nil},
		mapping: anyValue("user", "password", "token"),
	},
}

var columnRules = anyValue("column_name")

// change applies an OPTIONS clause.
func (r optionRules) change(options catalog.Options, changes []*pg.Node) catalog.Options {
	options = object.ChangeOptions(options, changes)
	for _, option := range options {
		check, isKnown := r[option.Name]
		if !isKnown {
			panic(pgerr.New(pgerr.FdwInvalidOptionName, `invalid option "%s"`, option.Name).
				Hint("Valid options in this context are: %s", strings.Join(slices.Sorted(maps.Keys(r)), ", ")))
		}
		if check != nil {
			check(option)
		}
	}
	return options
}

// TableOptions applies the OPTIONS clause of a table on a server, which must be one that has tables.
func TableOptions(server *catalog.Server, options catalog.Options, changes []*pg.Node) catalog.Options {
	rules := rulesOf[server.Wrapper].table
	switch {
	case server.Wrapper == catalog.TrinoWrapper.OID:
		panic(pgerr.Unsupported("a foreign table on a server of the wrapper trino").Hint("Use a view over trino_query."))
	case rules == nil:
		panic(pgerr.Unsupported("a foreign table on a server of the wrapper s3").Hint("Use CREATE EXTERNAL TABLE, or a view over read_parquet."))
	}
	return rules.change(options, changes)
}

// ColumnOptions applies that of such a table's column.
func ColumnOptions(options catalog.Options, changes []*pg.Node) catalog.Options {
	return columnRules.change(options, changes)
}

func boolean(option catalog.Option) {
	if _, ok := settings.ParseBool(option.Value); !ok {
		panic(pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Name))
	}
}

func positive(option catalog.Option) {
	if n, err := strconv.Atoi(option.Value); err != nil || n <= 0 {
		panic(pgerr.New(pgerr.InvalidParameterValue, `"%s" must be an integer value greater than zero`, option.Name))
	}
}

func s3Scope(option catalog.Option) {
	if option.Value != "" && !strings.HasPrefix(option.Value, "s3://") {
		panic(pgerr.New(pgerr.InvalidParameterValue, "the scope of a server must start with s3://"))
	}
}

func withoutKeys(option catalog.Option) {
	if strings.Contains(option.Value, "@") {
		panic(pgerr.New(pgerr.InvalidParameterValue, "an endpoint cannot hold keys").Hint("Give them in a user mapping."))
	}
}

func webAddress(option catalog.Option) {
	withoutKeys(option)
	if u, err := url.Parse(option.Value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		panic(pgerr.New(pgerr.InvalidParameterValue, `option "%s" must have the form http://HOST:PORT or https://HOST:PORT`, option.Name))
	}
}
