// Package ddl runs the statements that define, change, drop and look after the
// catalog's objects.
//
// It finds the code for a statement in command.go. That lies in a package for the kind
// of object, such as tables, views or roles, or here if the statement takes any kind,
// as DROP, RENAME and COMMENT do. All are built on package object, which finds, locks
// and puts objects, and on package dependency, which knows what a drop takes with it.
//
// Inside these packages, errors are panics with a *pgerr.Error, which the functions
// of this file catch.
//
// This package is part of the engine's inside and has no stable API.
package ddl

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Env is the session as DDL sees it.
type Env = object.Env

// Run carries out a statement, and returns its tag.
func Run(e *Env, s *parse.Statement) (tag string, err error) {
	defer pgerr.Catch(&err)
	c := pgerr.Must(Describe(s))
	e.Tag = c.Tag
	e.Clauses = s.Clauses
	e.Only = false
	if e.Clauses.PartitionBy != nil && s.Node.GetCreateStmt() == nil {
		return "", pgerr.Unsupported("PARTITION BY in %s", c.Tag)
	}
	c.run(e)
	if d := e.Clauses.Distribution; d != nil {
		return "", pgerr.New(pgerr.SyntaxError, `syntax error at or near "DISTRIBUTED"`).At(d.Location)
	}
	return e.Tag, nil
}

// IsIncremental reports whether a statement, which may be nil, asks for an incremental view.
func IsIncremental(n *pg.CreateTableAsStmt, clauses parse.Clauses) bool {
	return tables.IsIncremental(n, clauses)
}

// BeforeCommit carries out the ON COMMIT clauses of the session's temporary tables.
func BeforeCommit(e *Env) (err error) {
	defer pgerr.Catch(&err)
	tables.BeforeCommit(e)
	return nil
}

// Purge drops a temporary schema or a database with all that is in it, and asks nobody.
func Purge(ctx context.Context, txn *storage.Txn, o catalog.Object) (err error) {
	defer pgerr.Catch(&err)
	dependency.Purge(ctx, txn, o)
	return nil
}
