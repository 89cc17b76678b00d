package ddl

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Command says when a statement may run.
type Command struct {
	Tag string
	// Alone commands cannot be in a transaction block, and InBlock ones must.
	Alone, InBlock bool
	// ReadOnly commands may run in a read-only transaction.
	ReadOnly bool

	run func(*Env)
}

func command[N any](tag string, run func(*Env, N), n N) Command {
	return Command{Tag: tag, run: func(e *Env) { run(e, n) }}
}

func (c Command) alone(alone bool) Command { c.Alone = alone; return c }

func (c Command) readOnly() Command { c.ReadOnly = true; return c }

// Describe finds what runs a statement, or refuses it by name.
func Describe(s *parse.Statement) (Command, error) {
	c := dispatch(s.Node)
	if c.run == nil {
		return c, pgerr.Unsupported("%s", statementName(s))
	}
	return c, nil
}

func dispatch(node *pg.Node) Command {
	switch n := node.Node.(type) {
	case *pg.Node_CreateStmt:
		return command("CREATE TABLE", (*Env).createTable, n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return command("CREATE MATERIALIZED VIEW", (*Env).createTableAs, n.CreateTableAsStmt)
		}
		return command("CREATE TABLE AS", (*Env).createTableAs, n.CreateTableAsStmt)
	case *pg.Node_SelectStmt:
		return command("SELECT INTO", (*Env).selectInto, n.SelectStmt)
	case *pg.Node_RefreshMatViewStmt:
		return command("REFRESH MATERIALIZED VIEW", (*Env).refresh, n.RefreshMatViewStmt)
	case *pg.Node_AlterTableStmt:
		return command("ALTER "+objectWord(n.AlterTableStmt.Objtype), (*Env).alterTable, n.AlterTableStmt)
	case *pg.Node_IndexStmt:
		return command("CREATE INDEX", (*Env).createIndex, n.IndexStmt).alone(n.IndexStmt.Concurrent)
	case *pg.Node_ViewStmt:
		return command("CREATE VIEW", (*Env).createView, n.ViewStmt)
	case *pg.Node_CreateSeqStmt:
		return command("CREATE SEQUENCE", (*Env).createSequence, n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return command("ALTER SEQUENCE", (*Env).alterSequence, n.AlterSeqStmt)
	case *pg.Node_CreateSchemaStmt:
		return command("CREATE SCHEMA", (*Env).createSchema, n.CreateSchemaStmt)
	case *pg.Node_CreatedbStmt:
		return command("CREATE DATABASE", (*Env).createDatabase, n.CreatedbStmt).alone(true)
	case *pg.Node_DropdbStmt:
		return command("DROP DATABASE", (*Env).dropDatabase, n.DropdbStmt).alone(true)
	case *pg.Node_AlterDatabaseStmt:
		return command("ALTER DATABASE", (*Env).alterDatabase, n.AlterDatabaseStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return command("ALTER DATABASE", (*Env).alterDatabaseSet, n.AlterDatabaseSetStmt)
	case *pg.Node_DropStmt:
		return command("DROP "+objectWord(n.DropStmt.RemoveType), (*Env).drop, n.DropStmt).alone(n.DropStmt.Concurrent)
	case *pg.Node_RenameStmt:
		return command("ALTER "+renamedWord(n.RenameStmt), (*Env).rename, n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return command("ALTER "+objectWord(n.AlterObjectSchemaStmt.ObjectType), (*Env).setSchema, n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		return command("ALTER "+objectWord(n.AlterOwnerStmt.ObjectType), (*Env).alterOwner, n.AlterOwnerStmt)
	case *pg.Node_CommentStmt:
		return command("COMMENT", (*Env).comment, n.CommentStmt)
	case *pg.Node_CreateEnumStmt:
		return command("CREATE TYPE", (*Env).createEnum, n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		return command("ALTER TYPE", (*Env).alterEnum, n.AlterEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		return command("CREATE TYPE", (*Env).createComposite, n.CompositeTypeStmt)
	case *pg.Node_CreateDomainStmt:
		return command("CREATE DOMAIN", (*Env).createDomain, n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		return command("ALTER DOMAIN", (*Env).alterDomain, n.AlterDomainStmt)
	case *pg.Node_AlterFunctionStmt:
		return command("ALTER "+objectWord(n.AlterFunctionStmt.Objtype), (*Env).alterFunction, n.AlterFunctionStmt)
	case *pg.Node_CreateFunctionStmt:
		return command("CREATE FUNCTION", (*Env).createFunction, n.CreateFunctionStmt)
	}
	if c := dispatchAccess(node); c.run != nil {
		return c
	}
	return dispatchUpkeep(node)
}

var irregularWords = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_MATVIEW: "MATERIALIZED VIEW", pg.ObjectType_OBJECT_STATISTIC_EXT: "STATISTICS", pg.ObjectType_OBJECT_FOREIGN_SERVER: "SERVER",
	pg.ObjectType_OBJECT_FDW: "FOREIGN DATA WRAPPER", pg.ObjectType_OBJECT_PARAMETER_ACL: "PARAMETER", pg.ObjectType_OBJECT_LARGEOBJECT: "LARGE OBJECT",
	pg.ObjectType_OBJECT_OPCLASS: "OPERATOR CLASS", pg.ObjectType_OBJECT_OPFAMILY: "OPERATOR FAMILY",
	pg.ObjectType_OBJECT_TSCONFIGURATION: "TEXT SEARCH CONFIGURATION", pg.ObjectType_OBJECT_TSDICTIONARY: "TEXT SEARCH DICTIONARY",
	pg.ObjectType_OBJECT_TSPARSER: "TEXT SEARCH PARSER", pg.ObjectType_OBJECT_TSTEMPLATE: "TEXT SEARCH TEMPLATE",
}

// objectWord returns a kind of object as statements spell it.
func objectWord(t pg.ObjectType) string {
	if word, ok := irregularWords[t]; ok {
		return word
	}
	return strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " ")
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// refusedNames has the statements whose nodes do not spell their names.
var refusedNames = map[string]string{
	"CreateTrigStmt": "CREATE TRIGGER", "CreateEventTrigStmt": "CREATE EVENT TRIGGER", "RuleStmt": "CREATE RULE", "DoStmt": "DO (PL/pgSQL)",
	"CreateStatsStmt": "CREATE STATISTICS", "CreateRangeStmt": "a range type", "SecLabelStmt": "SECURITY LABEL", "CreateAmStmt": "CREATE ACCESS METHOD",
	"CreateTableSpaceStmt": "CREATE TABLESPACE", "DropTableSpaceStmt": "DROP TABLESPACE", "AlterStatsStmt": "ALTER STATISTICS",
	"CreateFdwStmt": "CREATE FOREIGN DATA WRAPPER", "CreateForeignServerStmt": "CREATE SERVER", "CreatePLangStmt": "CREATE LANGUAGE",
	"CreateOpClassStmt": "CREATE OPERATOR CLASS", "CreateOpFamilyStmt": "CREATE OPERATOR FAMILY",
	"AlterDatabaseRefreshCollStmt": "REFRESH COLLATION VERSION", "CallStmt": "CALL of a procedure",
}

func statementName(s *parse.Statement) string {
	kind := parse.Kind(s.Node)
	if define := s.Node.GetDefineStmt(); define != nil {
		return "CREATE " + objectWord(define.Kind)
	}
	if extension := s.Node.GetCreateExtensionStmt(); extension != nil {
		return `extension "` + extension.Extname + `"`
	}
	if name, ok := refusedNames[kind]; ok {
		return name
	}
	return strings.ToUpper(wordStart.ReplaceAllString(strings.TrimSuffix(kind, "Stmt"), "$1 $2"))
}

func dispatchAccess(node *pg.Node) Command {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return command("CREATE ROLE", (*Env).createRole, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return command("ALTER ROLE", (*Env).alterRole, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return command("ALTER ROLE", (*Env).alterRoleSet, n.AlterRoleSetStmt)
	case *pg.Node_DropRoleStmt:
		return command("DROP ROLE", (*Env).dropRole, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return command(verb[n.GrantRoleStmt.IsGrant]+" ROLE", (*Env).grantRole, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return command(verb[n.GrantStmt.IsGrant], (*Env).grant, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return command("ALTER DEFAULT PRIVILEGES", (*Env).alterDefaultPrivileges, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return command("REASSIGN OWNED", (*Env).reassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return command("DROP OWNED", (*Env).dropOwned, n.DropOwnedStmt)
	}
	return Command{}
}

func dispatchUpkeep(node *pg.Node) Command {
	switch n := node.Node.(type) {
	case *pg.Node_TruncateStmt:
		return command("TRUNCATE TABLE", (*Env).truncate, n.TruncateStmt)
	case *pg.Node_LockStmt:
		c := command(lockTag, (*Env).lockTables, n.LockStmt).readOnly()
		c.InBlock = true
		return c
	case *pg.Node_ConstraintsSetStmt:
		return command("SET CONSTRAINTS", (*Env).setConstraints, n.ConstraintsSetStmt).readOnly()
	case *pg.Node_VacuumStmt:
		if n.VacuumStmt.IsVacuumcmd {
			return command("VACUUM", (*Env).vacuum, n.VacuumStmt).alone(true).readOnly()
		}
		return command("ANALYZE", (*Env).vacuum, n.VacuumStmt).readOnly()
	case *pg.Node_ClusterStmt:
		return command("CLUSTER", (*Env).cluster, n.ClusterStmt)
	case *pg.Node_CheckPointStmt:
		return command("CHECKPOINT", (*Env).checkpoint, n.CheckPointStmt).readOnly()
	case *pg.Node_ReindexStmt:
		return command("REINDEX", (*Env).reindex, n.ReindexStmt).readOnly()
	}
	return Command{}
}
