package tables

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/postgres"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// ImportSchema runs IMPORT FOREIGN SCHEMA. It leaves out partitions, whose rows come with their parent's, unless it names them.
func ImportSchema(e *object.Env, n *pg.ImportForeignSchemaStmt) {
	server := openServer(e, n.ServerName)
	if server.Wrapper != catalog.PostgresWrapper.OID {
		panic(pgerr.Unsupported("IMPORT FOREIGN SCHEMA from a server that is not of postgres_fdw"))
	}
	e.Open(object.NamedRef(pg.ObjectType_OBJECT_SCHEMA, n.LocalSchema), storage.AccessShare, object.Anyone)
	// A generated column is imported as a plain one, which an INSERT leaves to the remote server.
	options := map[string]bool{"import_collate": true, "import_default": false, "import_generated": true, "import_not_null": true}
	for name, option := range settings.Options(n.Options) {
		if _, isKnown := options[name]; !isKnown {
			panic(pgerr.New(pgerr.FdwInvalidOptionName, `invalid option "%s"`, name))
		}
		options[name] = settings.IsOn(option)
	}
	source := pgerr.Must(e.Remote().Server(server, e.Role))
	for _, relation := range pgerr.Must(source.Relations(e.Ctx, n.RemoteSchema)) {
		isListed := slices.ContainsFunc(n.TableList, func(r *pg.Node) bool { return r.GetRangeVar().Relname == relation.Name })
		isWanted := !isListed && !relation.IsPartition
		if n.ListType == pg.ImportForeignSchemaType_FDW_IMPORT_SCHEMA_LIMIT_TO {
			isWanted = isListed
		}
		if !isWanted {
			continue
		}
		if err := importTable(e, importStatement(n, relation, options)); err != nil {
			failure := pgerr.From(err)
			failure.Offset = 0 // which is not in the client's text
			panic(failure.Within(fmt.Sprintf(`importing foreign table "%s"`, relation.Name)))
		}
	}
}

func importTable(e *object.Env, sql string) (err error) {
	defer pgerr.Catch(&err)
	createRemote(e, pgerr.Must(parse.One(sql)).Node.GetCreateForeignTableStmt())
	return nil
}

func importStatement(n *pg.ImportForeignSchemaStmt, relation postgres.Relation, options map[string]bool) string {
	columns := sliceutil.Map(relation.Columns, func(c postgres.Attribute) string {
		text := fmt.Sprintf("%s %s OPTIONS (column_name %s)", parse.Quote(c.Name), c.Type, parse.QuoteLiteral(c.Name))
		if options["import_collate"] && c.Collation != "" {
			text += " COLLATE " + c.Collation
		}
		if options["import_default"] && c.Default != "" {
			text += " DEFAULT " + c.Default
		}
		if options["import_not_null"] && c.NotNull {
			text += " NOT NULL"
		}
		return text
	})
	return fmt.Sprintf("CREATE FOREIGN TABLE %s.%s (%s) SERVER %s OPTIONS (schema_name %s, table_name %s)",
		parse.Quote(n.LocalSchema), parse.Quote(relation.Name), strings.Join(columns, ", "), parse.Quote(n.ServerName),
		parse.QuoteLiteral(n.RemoteSchema), parse.QuoteLiteral(relation.Name))
}
