// Package syntax answers the binder's questions that a parse tree settles by itself:
// what an expression's column is called, which names a reference holds, and what
// standard SQL a call of Greenplum's stands for.
//
// It looks nothing up, and never changes a tree.
//
// This package is part of the engine's inside and has no stable API.
package syntax
