// Package ddl runs the statements that define, change, drop and look after the
// catalog's objects.
//
// A statement locks an object, reads it again, and puts an edited clone into its
// transaction's catalog, so all of it rolls back. An object is put only while
// everything that it needs is locked and known to exist. Inside the package,
// errors are panics with a *pgerr.Error, which the exported functions catch.
//
// This package is part of the engine's inside and has no stable API.
package ddl

import (
	"context"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// Env is the session as DDL sees it.
type Env struct {
	bind.Env
	Ctx        context.Context
	Store      *storage.Store
	Txn        *storage.Txn
	Role, User catalog.OID
	Settings   *settings.Values
	Params     bind.Params
	// Functions returns the environment in which expressions run now.
	Functions func() function.Env
	Notify    func(severity string, message *pgerr.Error)
	// Run executes a bound statement, and returns the number of rows that it changed.
	Run func(*bind.Result, func(*vector.Batch) error) (int64, error)
	// InUse reports whether one of the session's own cursors is reading a relation.
	InUse func(catalog.OID) bool
	// CheckIncremental says why a view cannot be maintained, if it cannot.
	CheckIncremental func(view *catalog.Table) error
	// ActAs lends the session a role until restore is called.
	ActAs func(role catalog.OID) (restore func())
	// PasswordIsGiven is set if every start of the server sets the first superuser's password.
	PasswordIsGiven bool
	Sessions        func() []system.Activity
	Signal          func(pid uint32, terminate bool)

	distribution *parse.Distribution
	bounds       *pg.Node
	tag          string
}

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
func (c Command) readOnly() Command        { c.ReadOnly = true; return c }

// Describe finds what runs a statement, or refuses it by name.
func Describe(s *parse.Statement) (Command, error) {
	c := dispatch(s.Node)
	if c.run == nil {
		return c, pgerr.Unsupported("%s", statementName(s))
	}
	return c, nil
}

// Run carries out a statement, and returns its tag.
func Run(e *Env, s *parse.Statement) (tag string, err error) {
	defer pgerr.Catch(&err)
	c := must(Describe(s))
	if e.tag, e.distribution, e.bounds = c.Tag, s.Distribution, s.Bounds; e.bounds != nil && s.Node.GetCreateStmt() == nil {
		return "", pgerr.Unsupported("PARTITION BY in %s", c.Tag)
	}
	c.run(e)
	if d := e.distribution; d != nil {
		return "", pgerr.New(pgerr.SyntaxError, `syntax error at or near "DISTRIBUTED"`).At(d.Location)
	}
	return e.tag, nil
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
	case *pg.Node_CreateFunctionStmt:
		return command("CREATE FUNCTION", (*Env).createFunction, n.CreateFunctionStmt)
	}
	if c := dispatchAccess(node); c.run != nil {
		return c
	}
	return dispatchUpkeep(node)
}

// objectWord returns a kind of object as statements spell it.
func objectWord(t pg.ObjectType) string {
	word := strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " ")
	return strings.NewReplacer("MATVIEW", "MATERIALIZED VIEW", "DOMCONSTRAINT", "a comment on a domain's constraint").Replace(word)
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// refusedNames has the statements whose nodes do not spell their names.
var refusedNames = map[string]string{
	"CreateTrigStmt": "CREATE TRIGGER", "CreateEventTrigStmt": "CREATE EVENT TRIGGER", "RuleStmt": "CREATE RULE", "DoStmt": "DO (PL/pgSQL)",
	"CreateStatsStmt": "CREATE STATISTICS", "CreateRangeStmt": "a range type", "SecLabelStmt": "SECURITY LABEL", "CreateAmStmt": "CREATE ACCESS METHOD",
}

func statementName(s *parse.Statement) string {
	kind := parse.Kind(s.Node)
	if define := s.Node.GetDefineStmt(); define != nil {
		return "CREATE " + objectWord(define.Kind)
	}
	if name, ok := refusedNames[kind]; ok {
		return name
	}
	return strings.ToUpper(wordStart.ReplaceAllString(strings.TrimSuffix(kind, "Stmt"), "$1 $2"))
}

func check(err error) {
	if err != nil {
		panic(pgerr.From(err))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func (e *Env) notice(code pgerr.Code, format string, args ...any) {
	e.Notify("NOTICE", pgerr.New(code, format, args...))
}

func (e *Env) catalog() *catalog.Catalog { return e.Txn.Catalog() }

// options returns a list of options by name, and refuses one that is given twice.
func options(list []*pg.Node) map[string]*pg.DefElem {
	byName := map[string]*pg.DefElem{}
	for _, n := range list {
		option := n.GetDefElem()
		if byName[option.Defname] != nil {
			panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location))
		}
		byName[option.Defname] = option
	}
	return byName
}

func isOn(option *pg.DefElem) bool {
	if option == nil {
		return false
	}
	on, ok := settings.ParseBool(settings.Argument(option.Arg))
	if !ok {
		panic(pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname))
	}
	return on
}
