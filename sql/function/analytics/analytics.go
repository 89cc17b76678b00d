// Package analytics registers the functions that users of other analytical databases expect, and PostgreSQL lacks.
// They are described in docs/analytics.md, since the examples of the reference must run on PostgreSQL.
//
// This package is part of the engine's inside and has no stable API.
package analytics

import (
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

// register adds a function that gives way to a user's own of that name, which is what PostgreSQL would call.
func register(names, doc string, overloads ...function.Overload) {
	for i := range overloads {
		overloads[i].GivesWay = true
	}
	kernel.Register("", kernel.Describe(names, doc, "", "", overloads...))
}
