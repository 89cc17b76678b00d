package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func checkSchemaName(e *Env, name string) {
	if strings.HasPrefix(name, "pg_") {
		panic(pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).Detail(`The prefix "pg_" is reserved for system schemas.`))
	}
	if e.Scope().System.Schema(0, name) != nil {
		panic(pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name))
	}
}

func createSchema(e *Env, n *pg.CreateSchemaStmt) {

	database := e.Scope().Database
	e.Require(database, catalog.PrivCreate)
	schema := &catalog.Schema{Header: catalog.Header{OID: e.Store.NewOID(), Database: database.OID, Name: n.Schemaname, Owner: e.Role}}
	if n.Authrole != nil {
		owner := e.RoleOf(n.Authrole)
		e.MustBecome(owner)
		schema.Owner, schema.Name = owner.OID, cmp.Or(schema.Name, owner.Name)
	}
	checkSchemaName(e, schema.Name)
	if e.SkipIfExists(schema, n.IfNotExists) {
		return
	}
	e.Create(schema)
	if n.SchemaElts != nil {
		createElements(e, schema, n.SchemaElts)
	}
}

// elementOrder lets the statements within CREATE SCHEMA name a table before it is defined.
var elementOrder = []string{"CreateSeqStmt", "CreateStmt", "ViewStmt", "IndexStmt", "CreateTrigStmt", "GrantStmt"}

// createElements runs the statements within CREATE SCHEMA, as the schema's owner and with it first on the search path.
func createElements(e *Env, schema *catalog.Schema, elements []*pg.Node) {
	if e.Clauses.Distribution != nil {
		panic(pgerr.Unsupported("DISTRIBUTED within CREATE SCHEMA").At(e.Clauses.Distribution.Location))
	}
	defer e.ActAs(schema.Owner)()
	defer e.UsePath(strings.TrimSuffix(parse.Quote(schema.Name)+", "+e.Settings.Get("search_path"), ", "))()
	asOwner := *e
	asOwner.Role = schema.Owner
	for _, n := range object.SortedBy(elements, func(n *pg.Node) int { return slices.Index(elementOrder, parse.Kind(n)) }) {
		name := cmp.Or(n.GetCreateSeqStmt().GetSequence(), n.GetCreateStmt().GetRelation(), n.GetViewStmt().GetView(), n.GetIndexStmt().GetRelation())
		if other := name.GetSchemaname(); other != "" && other != schema.Name {
			panic(pgerr.New(pgerr.InvalidSchemaDefinition,
				"CREATE specifies a schema (%s) different from the one being created (%s)", other, schema.Name))
		}
		pgerr.Must(Run(&asOwner, &parse.Statement{Node: n}))
	}
}
