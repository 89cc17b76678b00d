// Package scope is what the parts of the binder share while they bind one statement:
// the query levels that are open, what each can name, the columns made so far, and
// the locks and privileges that the statement needs. PostgreSQL calls it the parse state.
//
// A Level is one SELECT or other statement. Its FROM has Items, which have Columns. A
// name is looked for in the innermost level's namespace, and then outwards. Whatever
// reads a column must do so by State.Read, or no privilege is checked for it.
//
// It binds no expression. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package scope
