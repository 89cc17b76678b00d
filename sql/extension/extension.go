// Package extension lists the extensions that are built in, each of which is a package beneath it.
//
// An extension's types, functions, operators and casts are registered like all others, marked with its
// name. CREATE EXTENSION only stores a catalog.Extension, which lets the binder find them in one schema.
//
// This package is part of the engine's inside and has no stable API.
package extension

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/function"
)

// Extension is a row of pg_available_extensions.
type Extension struct {
	Name, Version, Comment string
}

var available = map[string]Extension{}

// Register adds an extension with its functions and operators. Call it only from an init function.
func Register(x Extension, fns ...function.Function) {
	available[x.Name] = x
	for i := range fns {
		fns[i].Extension = x.Name
		fns[i].Example.Setup = `CREATE EXTENSION IF NOT EXISTS "` + x.Name + `"`
		if fns[i].Doc != "" { // what stands behind syntax has none, and is not in the reference
			fns[i].Topic = "Extension " + x.Name
		}
	}
	function.Register(fns...)
}

// Find returns the named extension.
func Find(name string) (_ Extension, ok bool) {
	x, ok := available[name]
	return x, ok
}

// All returns the extensions in the order of their names.
func All() []Extension {
	return slices.SortedFunc(maps.Values(available), func(a, b Extension) int { return strings.Compare(a.Name, b.Name) })
}

//go:embed functions.txt
var postgresFunctions string

var byFunction = sync.OnceValue(func() map[string][]string {
	extensions := map[string][]string{}
	var current string
	for line := range strings.Lines(postgresFunctions) {
		if !strings.HasPrefix(line, "\t") {
			current = strings.TrimSpace(line)
			continue
		}
		for name := range strings.FieldsSeq(line) {
			extensions[name] = append(extensions[name], current)
		}
	}
	return extensions
})

// HavingFunction returns the extensions that have a function of some name in PostgreSQL, whether or not gpgo has it.
func HavingFunction(name string) []string { return byFunction()[name] }

// PLpgSQL is in every database from the start.
var PLpgSQL = Extension{"plpgsql", "1.0", "PL/pgSQL procedural language"}

// These add no types or functions. Operator classes are listed with all others, in package system.
func init() {
	Register(PLpgSQL)
	Register(Extension{"postgres_fdw", "1.1", "foreign-data wrapper for remote PostgreSQL servers"})
	Register(Extension{"btree_gin", "1.3", "support for indexing common datatypes in GIN"})
}

// Its view is in every database.
func init() {
	Register(Extension{"pg_stat_statements", "1.11", "track planning and execution statistics of all SQL statements executed"})
}

// Greenplum 7 has these as extensions, and its dumps create them. What they hold is in every database.
func init() {
	Register(Extension{"gp_toolkit", "1.6", "various GPDB administrative views/functions"})
	Register(Extension{"gp_exttable_fdw", "1.0", "external tables as foreign tables"})
}
