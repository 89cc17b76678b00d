package system

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

var (
	//go:embed catalogs.txt
	catalogsText string
	//go:embed views.sql
	viewsText string
)

const (
	informationSchema catalog.OID = 13000
	firstViewOID      catalog.OID = 13100
)

// secretCatalogs hold passwords, and are for superusers.
var secretCatalogs = map[string]bool{"pg_authid": true, "pg_shadow": true, "pg_user_mapping": true}

// Catalog returns the built-in objects.
var Catalog = sync.OnceValue(func() *catalog.Catalog {
	c := new(catalog.Catalog)
	for oid, name := range map[catalog.OID]string{catalog.SystemSchema: catalog.SystemSchemaName, informationSchema: "information_schema"} {
		c = c.With(&catalog.Schema{Header: catalog.Header{OID: oid, Name: name, Owner: catalog.BootstrapRole, Grants: catalog.PublicSchemaGrants(catalog.BootstrapRole)}})
	}
	for _, table := range parseCatalogs() {
		c = c.With(table)
	}
	for i, s := range must(parse.Script(viewsText)) {
		n := s.Node.GetViewStmt()
		view := builtinView(firstViewOID+catalog.OID(i), n.View.Relname)
		if n.View.Schemaname != "" {
			view.Schema = informationSchema
		}
		view.Query = &catalog.Expr{SQL: must(parse.Print(n.Query))}
		for j, f := range must(bind.StoredQuery(bootstrap{c}, view.Query, 0)).Fields {
			view.Columns = append(view.Columns, catalog.Column{ID: catalog.ColumnID(j + 1), Name: f.Name, Type: f.Type})
		}
		c = c.With(view)
	}
	return c
})

func builtinView(oid catalog.OID, name string) *catalog.View {
	view := &catalog.View{Header: catalog.Header{OID: oid, Schema: catalog.SystemSchema, Name: name, Owner: catalog.BootstrapRole}}
	if !secretCatalogs[name] {
		view.Grants = []catalog.Grant{{Grantor: catalog.BootstrapRole, Privileges: catalog.PrivSelect}}
	}
	return view
}

func parseCatalogs() (tables []*catalog.View) {
	for line := range strings.Lines(catalogsText) {
		words := strings.Fields(line)
		if line[0] == '#' {
			continue
		}
		if line[0] != '\t' {
			tables = append(tables, builtinView(catalog.OID(must(strconv.Atoi(words[1]))), words[0]))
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
func (bootstrap) Lock(catalog.OID, bind.Access) error { return nil }

func (bootstrap) Format() *types.Format { return types.DefaultFormat() }
