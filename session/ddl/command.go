package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/collations"
	"github.com/gpgo/gpgo/session/ddl/constraints"
	"github.com/gpgo/gpgo/session/ddl/databases"
	"github.com/gpgo/gpgo/session/ddl/extensions"
	"github.com/gpgo/gpgo/session/ddl/functions"
	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/maintenance"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/policies"
	"github.com/gpgo/gpgo/session/ddl/privileges"
	"github.com/gpgo/gpgo/session/ddl/resources"
	"github.com/gpgo/gpgo/session/ddl/roles"
	"github.com/gpgo/gpgo/session/ddl/sequences"
	"github.com/gpgo/gpgo/session/ddl/servers"
	"github.com/gpgo/gpgo/session/ddl/statistics"
	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/session/ddl/triggers"
	"github.com/gpgo/gpgo/session/ddl/usertypes"
	"github.com/gpgo/gpgo/session/ddl/views"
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
	if r := s.Resource; r != nil {
		kind := map[bool]string{true: " RESOURCE GROUP", false: " QUEUE"}[r.IsGroup] // as Greenplum's tags are
		return command(strings.ToUpper(r.Verb)+kind, resources.Run, r), nil
	}
	c := dispatch(s.Node)
	if c.run == nil {
		return c, pgerr.Unsupported("%s", StatementName(s))
	}
	return c, nil
}

func dispatch(node *pg.Node) Command {
	switch n := node.Node.(type) {
	case *pg.Node_CreateStmt:
		return command("CREATE TABLE", tables.Create, n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype == pg.ObjectType_OBJECT_MATVIEW {
			return command("CREATE MATERIALIZED VIEW", tables.CreateAs, n.CreateTableAsStmt)
		}
		return command("CREATE TABLE AS", tables.CreateAs, n.CreateTableAsStmt)
	case *pg.Node_SelectStmt:
		return command("SELECT INTO", tables.SelectInto, n.SelectStmt)
	case *pg.Node_RefreshMatViewStmt:
		return command("REFRESH MATERIALIZED VIEW", tables.Refresh, n.RefreshMatViewStmt)
	case *pg.Node_AlterTableStmt:
		return command("ALTER "+object.TypeWord(n.AlterTableStmt.Objtype), alterTable, n.AlterTableStmt)
	case *pg.Node_IndexStmt:
		return command("CREATE INDEX", indexes.Create, n.IndexStmt).alone(n.IndexStmt.Concurrent)
	case *pg.Node_CreateTrigStmt:
		return command("CREATE TRIGGER", triggers.Create, n.CreateTrigStmt)
	case *pg.Node_CreatePolicyStmt:
		return command("CREATE POLICY", policies.Create, n.CreatePolicyStmt)
	case *pg.Node_AlterPolicyStmt:
		return command("ALTER POLICY", policies.Alter, n.AlterPolicyStmt)
	case *pg.Node_DefineStmt:
		if n.DefineStmt.Kind == pg.ObjectType_OBJECT_AGGREGATE {
			return command("CREATE AGGREGATE", functions.CreateAggregate, n.DefineStmt)
		}
		if n.DefineStmt.Kind == pg.ObjectType_OBJECT_COLLATION {
			return command("CREATE COLLATION", collations.Create, n.DefineStmt)
		}
	case *pg.Node_AlterCollationStmt:
		return command("ALTER COLLATION", collations.Refresh, n.AlterCollationStmt)
	case *pg.Node_AlterDatabaseRefreshCollStmt:
		return command("ALTER DATABASE", databases.RefreshVersion, n.AlterDatabaseRefreshCollStmt)
	case *pg.Node_CreateExtensionStmt:
		return command("CREATE EXTENSION", extensions.Create, n.CreateExtensionStmt)
	case *pg.Node_AlterExtensionStmt:
		return command("ALTER EXTENSION", extensions.Update, n.AlterExtensionStmt)
	case *pg.Node_CreateStatsStmt:
		return command("CREATE STATISTICS", statistics.Create, n.CreateStatsStmt)
	case *pg.Node_AlterStatsStmt:
		return command("ALTER STATISTICS", statistics.Alter, n.AlterStatsStmt)
	case *pg.Node_ViewStmt:
		return command("CREATE VIEW", views.Create, n.ViewStmt)
	case *pg.Node_CreateSeqStmt:
		return command("CREATE SEQUENCE", sequences.Create, n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return command("ALTER SEQUENCE", sequences.Alter, n.AlterSeqStmt)
	case *pg.Node_CreateSchemaStmt:
		return command("CREATE SCHEMA", createSchema, n.CreateSchemaStmt)
	case *pg.Node_CreatedbStmt:
		return command("CREATE DATABASE", databases.Create, n.CreatedbStmt).alone(true)
	case *pg.Node_DropdbStmt:
		return command("DROP DATABASE", databases.Drop, n.DropdbStmt).alone(true)
	case *pg.Node_AlterDatabaseStmt:
		return command("ALTER DATABASE", databases.Alter, n.AlterDatabaseStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return command("ALTER DATABASE", databases.AlterSettings, n.AlterDatabaseSetStmt)
	case *pg.Node_DropStmt:
		return command("DROP "+object.TypeWord(n.DropStmt.RemoveType), drop, n.DropStmt).alone(n.DropStmt.Concurrent)
	case *pg.Node_RenameStmt:
		return command("ALTER "+renamedWord(n.RenameStmt), rename, n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return command("ALTER "+object.TypeWord(n.AlterObjectSchemaStmt.ObjectType), setSchema, n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == pg.ObjectType_OBJECT_LANGUAGE {
			return command("ALTER LANGUAGE", functions.AlterLanguageOwner, n.AlterOwnerStmt)
		}
		return command("ALTER "+object.TypeWord(n.AlterOwnerStmt.ObjectType), alterOwner, n.AlterOwnerStmt)
	case *pg.Node_CommentStmt:
		return command("COMMENT", comment, n.CommentStmt)
	case *pg.Node_CreateEnumStmt:
		return command("CREATE TYPE", usertypes.CreateEnum, n.CreateEnumStmt)
	case *pg.Node_CreateRangeStmt:
		return command("CREATE TYPE", usertypes.CreateRange, n.CreateRangeStmt)
	case *pg.Node_AlterEnumStmt:
		return command("ALTER TYPE", usertypes.AlterEnum, n.AlterEnumStmt)
	case *pg.Node_CompositeTypeStmt:
		return command("CREATE TYPE", usertypes.CreateComposite, n.CompositeTypeStmt)
	case *pg.Node_CreateDomainStmt:
		return command("CREATE DOMAIN", usertypes.CreateDomain, n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		return command("ALTER DOMAIN", usertypes.AlterDomain, n.AlterDomainStmt)
	case *pg.Node_AlterFunctionStmt:
		return command("ALTER "+object.TypeWord(n.AlterFunctionStmt.Objtype), functions.Alter, n.AlterFunctionStmt)
	case *pg.Node_CreateFunctionStmt:
		if n.CreateFunctionStmt.IsProcedure {
			return command("CREATE PROCEDURE", functions.Create, n.CreateFunctionStmt)
		}
		return command("CREATE FUNCTION", functions.Create, n.CreateFunctionStmt)
	}
	if c := dispatchForeign(node); c.run != nil {
		return c
	}
	if c := dispatchAccess(node); c.run != nil {
		return c
	}
	return dispatchUpkeep(node)
}

// irregularNames has the statements whose nodes do not spell their names.
var irregularNames = map[string]string{
	"CreateEventTrigStmt":        "CREATE EVENT TRIGGER",
	"RuleStmt":                   "CREATE RULE",
	"CreateRangeStmt":            "a range type",
	"SecLabelStmt":               "SECURITY LABEL",
	"CreateAmStmt":               "CREATE ACCESS METHOD",
	"CreateTableSpaceStmt":       "CREATE TABLESPACE",
	"DropTableSpaceStmt":         "DROP TABLESPACE",
	"AlterExtensionContentsStmt": "changing the members of an extension",
	"CreateFdwStmt":              "CREATE FOREIGN DATA WRAPPER",
	"CreatePLangStmt":            "CREATE LANGUAGE",
	"CreateOpClassStmt":          "CREATE OPERATOR CLASS",
	"CreateOpFamilyStmt":         "CREATE OPERATOR FAMILY",
	"VariableSetStmt":            "SET",
	"VariableShowStmt":           "SHOW",
}

// StatementName returns the words by which messages know a utility statement.
func StatementName(s *parse.Statement) string {
	if c := dispatch(s.Node); c.run != nil {
		return c.Tag
	}
	kind := parse.Kind(s.Node)
	if define := s.Node.GetDefineStmt(); define != nil {
		return "CREATE " + object.TypeWord(define.Kind)
	}
	if name, ok := irregularNames[kind]; ok {
		return name
	}
	return strings.ToUpper(object.WordStart.ReplaceAllString(strings.TrimSuffix(kind, "Stmt"), "$1 $2"))
}

func dispatchForeign(node *pg.Node) Command {
	switch n := node.Node.(type) {
	case *pg.Node_CreateForeignTableStmt:
		return command("CREATE FOREIGN TABLE", tables.CreateForeign, n.CreateForeignTableStmt)
	case *pg.Node_ImportForeignSchemaStmt:
		return command("IMPORT FOREIGN SCHEMA", tables.ImportSchema, n.ImportForeignSchemaStmt)
	case *pg.Node_CreateForeignServerStmt:
		return command("CREATE SERVER", servers.Create, n.CreateForeignServerStmt)
	case *pg.Node_AlterForeignServerStmt:
		return command("ALTER SERVER", servers.Alter, n.AlterForeignServerStmt)
	case *pg.Node_CreateUserMappingStmt:
		return command("CREATE USER MAPPING", servers.CreateMapping, n.CreateUserMappingStmt)
	case *pg.Node_AlterUserMappingStmt:
		return command("ALTER USER MAPPING", servers.AlterMapping, n.AlterUserMappingStmt)
	case *pg.Node_DropUserMappingStmt:
		return command("DROP USER MAPPING", servers.DropMapping, n.DropUserMappingStmt)
	case *pg.Node_CreateSubscriptionStmt:
		return command("CREATE SUBSCRIPTION", subscriptions.Create, n.CreateSubscriptionStmt).alone(subscriptions.CreatesSlot(n.CreateSubscriptionStmt))
	case *pg.Node_AlterSubscriptionStmt:
		return command("ALTER SUBSCRIPTION", subscriptions.Alter, n.AlterSubscriptionStmt).alone(subscriptions.MayChangeSlot(n.AlterSubscriptionStmt))
	case *pg.Node_DropSubscriptionStmt:
		return command("DROP SUBSCRIPTION", subscriptions.Drop, n.DropSubscriptionStmt).alone(true)
	}
	return Command{}
}

func dispatchAccess(node *pg.Node) Command {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return command("CREATE ROLE", roles.Create, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return command("ALTER ROLE", roles.Alter, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return command("ALTER ROLE", roles.AlterSettings, n.AlterRoleSetStmt)
	case *pg.Node_DropRoleStmt:
		return command("DROP ROLE", roles.Drop, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return command(verb[n.GrantRoleStmt.IsGrant]+" ROLE", roles.Grant, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		if n.GrantStmt.Objtype == pg.ObjectType_OBJECT_LANGUAGE {
			return command(verb[n.GrantStmt.IsGrant], functions.GrantLanguage, n.GrantStmt)
		}
		return command(verb[n.GrantStmt.IsGrant], privileges.Grant, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return command("ALTER DEFAULT PRIVILEGES", privileges.AlterDefaults, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return command("REASSIGN OWNED", reassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return command("DROP OWNED", dropOwned, n.DropOwnedStmt)
	}
	return Command{}
}

func dispatchUpkeep(node *pg.Node) Command {
	switch n := node.Node.(type) {
	case *pg.Node_TruncateStmt:
		return command("TRUNCATE TABLE", tables.Truncate, n.TruncateStmt)
	case *pg.Node_LockStmt:
		c := command(object.LockTag, maintenance.LockTables, n.LockStmt).readOnly()
		c.InBlock = true
		return c
	case *pg.Node_ConstraintsSetStmt:
		return command("SET CONSTRAINTS", constraints.SetTiming, n.ConstraintsSetStmt).readOnly()
	case *pg.Node_VacuumStmt:
		if n.VacuumStmt.IsVacuumcmd {
			return command("VACUUM", maintenance.Vacuum, n.VacuumStmt).alone(true).readOnly()
		}
		return command("ANALYZE", maintenance.Vacuum, n.VacuumStmt).readOnly()
	case *pg.Node_ClusterStmt:
		return command("CLUSTER", maintenance.Cluster, n.ClusterStmt)
	case *pg.Node_CheckPointStmt:
		return command("CHECKPOINT", maintenance.Checkpoint, n.CheckPointStmt).readOnly()
	case *pg.Node_ReindexStmt:
		return command("REINDEX", maintenance.Reindex, n.ReindexStmt).readOnly()
	}
	return Command{}
}
