package system

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var (
	//go:embed catalogs.txt
	catalogsText string
	//go:embed views.sql
	viewsText string
	//go:embed greenplum.sql
	greenplumViewsText string
	//go:embed grants.sql
	grantsText string
)

const (
	informationSchema catalog.OID = 13000
	// toolkitSchema is known by its name but listed nowhere, so that dumps and tools do not take it for a user's.
	toolkitSchema catalog.OID = 13001
	// Each file of views numbers them from its own first OID, past those that catalogs.txt has.
	firstViewOID          catalog.OID = 13100
	firstGreenplumViewOID catalog.OID = 13600
)

// builtinSchemas has each one's OID.
var builtinSchemas = map[string]catalog.OID{
	catalog.SystemSchemaName: catalog.SystemSchema,
	"information_schema":     informationSchema,
	"gp_toolkit":             toolkitSchema,
}

// viewDefinition finds a view's schema, name and query in views.sql. A server's first
// statement waits for all of them, so each query is kept as written and parsed only once.
var viewDefinition = regexp.MustCompile(`(?ms)^create view (?:(\w+)\.)?(\w+) as\s+(.*?);$`)

// Catalog returns the built-in objects.
var Catalog = sync.OnceValue(func() *catalog.Catalog {
	c := new(catalog.Catalog)
	for name, oid := range builtinSchemas {
		comment := when(oid == catalog.SystemSchema, "system catalog schema")
		c = c.With(&catalog.Schema{Header: catalog.Header{OID: oid, Name: name, Owner: catalog.BootstrapRole, Comment: comment, Grants: catalog.PublicSchemaGrants(catalog.BootstrapRole)}})
	}
	for _, role := range catalog.PredefinedRoles {
		c = c.With(role)
	}
	c = c.With(builtinExtension())
	for _, table := range parseCatalogs() {
		c = c.With(table)
	}
	c = withViews(c, viewsText, firstViewOID)
	c = withViews(c, greenplumViewsText, firstGreenplumViewOID)
	for _, s := range pgerr.Must(parse.Script(grantsText)) {
		c = withPublicAccess(c, s.Node.GetGrantStmt())
	}
	return c
})

func schemaOf(name *pg.RangeVar) catalog.OID {
	return builtinSchemas[cmp.Or(name.Schemaname, catalog.SystemSchemaName)]
}

func withViews(c *catalog.Catalog, definitions string, first catalog.OID) *catalog.Catalog {
	oid := first
	for _, match := range viewDefinition.FindAllStringSubmatch(definitions, -1) {
		for c.Object(oid) != nil {
			oid++
		}
		name := &pg.RangeVar{Schemaname: match[1], Relname: match[2]}
		c = c.With(bindView(c, oid, name, match[3]))
	}
	return c
}

func bindView(c *catalog.Catalog, oid catalog.OID, name *pg.RangeVar, query string) *catalog.View {
	view := builtinView(oid, name.Relname)
	view.Schema = schemaOf(name)
	view.Query = &catalog.Expr{SQL: query}
	for i, f := range pgerr.Must(bind.StoredQuery(bootstrap{c}, view.Query, 0)).Fields {
		view.Columns = append(view.Columns, catalog.Column{ID: catalog.ColumnID(i + 1), Name: f.Name, Type: f.Type})
	}
	return view
}

// withPublicAccess lets everyone read the relations or the columns that a GRANT names.
func withPublicAccess(c *catalog.Catalog, grant *pg.GrantStmt) *catalog.Catalog {
	for _, n := range grant.Objects {
		name := n.GetRangeVar()
		view := *c.Relation(schemaOf(name), name.Relname).(*catalog.View)
		public := catalog.Grant{Grantee: catalog.Public, Grantor: catalog.BootstrapRole, Privileges: catalog.PrivSelect}
		columns := parse.Strings(grant.Privileges[0].GetAccessPriv().Cols)
		if len(columns) == 0 {
			view.Grants = append(catalog.GrantsOf(&view), public)
		}
		view.Columns = slices.Clone(view.Columns)
		for i, column := range view.Columns {
			if slices.Contains(columns, column.Name) {
				view.Columns[i].Grants = []catalog.Grant{public}
			}
		}
		c = c.With(&view)
	}
	return c
}

// builtinView returns a relation that only superusers can read.
func builtinView(oid catalog.OID, name string) *catalog.View {
	return &catalog.View{Header: catalog.Header{OID: oid, Schema: catalog.SystemSchema, Name: name, Owner: catalog.BootstrapRole}}
}

func parseCatalogs() (tables []*catalog.View) {
	for line := range strings.Lines(catalogsText) {
		words := strings.Fields(line)
		if line[0] == '#' {
			continue
		}
		if line[0] != '\t' {
			table := builtinView(catalog.OID(pgerr.Must(strconv.Atoi(words[1]))), words[0])
			if schema, name, qualified := strings.Cut(table.Name, "."); qualified {
				table.Schema = builtinSchemas[schema]
				table.Name = name
			}
			tables = append(tables, table)
			continue
		}
		table := tables[len(tables)-1]
		for _, word := range words {
			name, typeName, _ := strings.Cut(word, ":")
			typeName, nullable := strings.CutSuffix(typeName, "?")
			t, ok := types.ByName(typeName)
			if !ok {
				panic(fmt.Sprintf("%s.%s has an unknown type", table.Name, name))
			}
			table.Columns = append(table.Columns, catalog.Column{ID: catalog.ColumnID(len(table.Columns) + 1), Name: name, Type: t, NotNull: !nullable})
		}
	}
	return tables
}

// bootstrap is the environment in which the built-in views are first bound.
type bootstrap struct{ system *catalog.Catalog }

func (b bootstrap) Scope() *catalog.Scope {
	return &catalog.Scope{Catalog: new(catalog.Catalog), System: b.system, Database: &catalog.Database{}, MayUse: func(*catalog.Schema) bool { return true }}
}
func (bootstrap) Context() context.Context            { return context.Background() }
func (bootstrap) Lock(catalog.OID, bind.Access) error { return nil }

func (bootstrap) Format() *types.Format { return types.DefaultFormat() }
