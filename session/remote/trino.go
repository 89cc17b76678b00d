package remote

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/source/trino"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// TrinoQuery returns the rows of a call of trino_query, as in bind.Files. If the
// columns are given, it asks nothing of Trino before the statement is authorized and planned.
func (e *Env) TrinoQuery(call bind.FileCall) (_ logical.RowSource, fields []types.Field, err error) {
	for name := range call.Options {
		if name != "query" && name != "publish" {
			return nil, nil, pgerr.New(pgerr.UndefinedFunction, `trino_query has no option "%s"`, name).Hint("It has only publish.")
		}
	}
	if call.Options["query"] == nil {
		return nil, nil, pgerr.New(pgerr.UndefinedFunction, "trino_query takes the name of a server, and then a query")
	}
	ready := sync.OnceValues(func() (trinoCall, error) { return e.prepareTrino(call) })
	fields = call.Columns
	if fields == nil {
		c, err := ready()
		if err != nil {
			return nil, nil, err
		}
		if fields, err = c.cluster.Describe(e.Ctx, c.sql); err != nil {
			return nil, nil, err
		}
	}
	return &trino.Query{Fields: fields, Prepare: func() (*trino.Cluster, string, error) {
		c, err := ready()
		return c.cluster, c.sql, err
	}}, fields, nil
}

type trinoCall struct {
	cluster *trino.Cluster
	sql     string
}

// prepareTrino evaluates a call's arguments, checks its role, and publishes its tables.
func (e *Env) prepareTrino(call bind.FileCall) (c trinoCall, err error) {
	defer pgerr.Catch(&err)
	role := cmp.Or(call.Role, e.Role)
	c.cluster = e.cluster(e.Argument(call, call.Locations), role)
	c.sql = strings.TrimRight(e.Argument(call, call.Options["query"]), "; \t\r\n")
	if c.sql == "" {
		return c, pgerr.New(pgerr.SyntaxError, "the query of trino_query is empty")
	}
	tables := e.mentionedTables(c.sql, role)
	if listed := call.Options["publish"]; listed != nil {
		tables = append(tables, e.listedTables(e.Argument(call, listed), role)...)
	}
	done := map[catalog.OID]bool{}
	for _, table := range tables {
		if !done[table.OID] {
			pgerr.Check(e.Publish(table))
		}
		done[table.OID] = true
	}
	return c, nil
}

func (e *Env) cluster(name string, role catalog.OID) *trino.Cluster {
	c := e.Scope.Catalog
	server, exists := c.Lookup(catalog.Name{Namespace: catalog.Servers, Scope: e.Scope.Database.OID, Name: name}).(*catalog.Server)
	switch {
	case !exists:
		panic(pgerr.New(pgerr.UndefinedObject, `server "%s" does not exist`, name))
	case server.Wrapper != catalog.TrinoWrapper.OID:
		panic(pgerr.New(pgerr.WrongObjectType, `server "%s" is not of the wrapper trino`, name))
	}
	pgerr.Check(c.Require(role, server, catalog.PrivUsage, nil))
	var login catalog.Options
	if mapping := server.MappingFor(role); mapping != nil {
		login = mapping.Options
	}
	return &trino.Cluster{
		Name:            name,
		URL:             pgerr.Must(url.Parse(server.Options.Get("url"))),
		Catalog:         server.Options.Get("catalog"),
		Schema:          server.Options.Get("schema"),
		RootCertificate: server.Options.Get("sslrootcert"),
		User:            cmp.Or(login.Get("user"), c.Object(role).Head().Name),
		Password:        login.Get("password"),
		Token:           login.Get("token"),
	}
}

// mentionedTables returns the published tables that the role may read, and whose names are words of a query.
// It does not parse Trino's SQL, so it may find too many, which does no harm.
func (e *Env) mentionedTables(sql string, role catalog.OID) (tables []*catalog.Table) {
	sql = strings.ToLower(sql) // Trino's names have no case
	for _, table := range catalog.All[*catalog.Table](e.Scope.Catalog) {
		if table.Database != e.Scope.Database.OID || !table.IsPublished() {
			continue
		}
		name := regexp.QuoteMeta(strings.ReplaceAll(strings.ToLower(table.Name), `"`, `""`))
		isMentioned := regexp.MustCompile(`(^|\W)` + name + `(\W|$)`).MatchString(sql)
		if isMentioned && e.Scope.Catalog.Require(role, table, catalog.PrivSelect, nil) == nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// listedTables takes the option publish: the text of an array of names, or one name.
func (e *Env) listedTables(text string, role catalog.OID) (tables []*catalog.Table) {
	names := []types.Value{types.TextValue(text)}
	if strings.HasPrefix(text, "{") {
		array := pgerr.Must(types.Text.Array.Parse(nil, []byte(text), e.Format))
		names = types.DecodeArray(array.Bytes, types.Text.Def).Elems
	}
	for _, name := range names {
		table := e.Scope.Catalog.Table(pgerr.Must(e.Format.Objects.LookupObject(types.Regclass.OID, string(name.Bytes))))
		if table == nil || !table.IsPublished() {
			panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `"%s" is not a published table`, name.Bytes))
		}
		pgerr.Check(e.Scope.Catalog.Require(role, table, catalog.PrivSelect, nil))
		tables = append(tables, table)
	}
	return tables
}
