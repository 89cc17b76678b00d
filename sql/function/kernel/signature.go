// Package kernel turns plain Go functions into overloads, so that a SQL function
// is one short value:
//
//	kernel.F2("text, int4 -> text", func(s string, n int64) string { ... })
//
// The signature gives the SQL types, with optional names and defaults, as in
// "days int4 = 0". The Go types say how values are passed: int64, float64, bool,
// string, []byte, decimal.Number, datetime.Interval, datetime.ZonedTime,
// jsondoc.Doc, types.Array or types.Value. Strings and bytes alias a vector, and
// last only for the call. An implementation fails by panicking with a *pgerr.Error.
//
// A statement can be stopped between rows. An
// implementation whose time is worse than linear in its arguments also calls
// pgerr.CheckInterrupt as it goes.
//
// This package is part of the engine's inside and has no stable API.
package kernel

import (
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Trait is a property of an overload; package function explains each.
type Trait uint16

// The traits.
const (
	Infallible Trait = 1 << iota
	Cheap
	CalledOnNull
	Stable
	// Volatile calls have AnyEffects, unless they are Effectless or DrawsRandom too.
	Volatile
	Effectless
	DrawsRandom
	Leakproof
)

// Declare returns an overload with no implementation. Its signature is
// "argument, ... -> result". A last argument that ends in "..." repeats, and a
// result of several named columns is a record. It panics on a mistake.
func Declare(signature string, traits ...Trait) function.Overload {
	var o function.Overload
	args, results, _ := strings.Cut(signature, "->")
	args, o.Variadic = strings.CutSuffix(strings.TrimSpace(args), "...")
	for _, arg := range split(args) {
		arg, value, hasDefault := strings.Cut(arg, "=")
		field := parseField(arg)
		o.Args, o.ArgNames = append(o.Args, field.Type), append(o.ArgNames, field.Name)
		if hasDefault {
			v, err := field.Type.Parse(nil, []byte(strings.TrimSpace(value)), types.DefaultFormat())
			if err != nil {
				panic(err)
			}
			o.Defaults = append(o.Defaults, v)
		}
	}
	var columns []types.Field
	for _, column := range split(results) {
		columns = append(columns, parseField(column))
	}
	if o.Result, o.ResultName = columns[0].Type, columns[0].Name; len(columns) > 1 {
		o.Result, o.ResultName = types.RecordOf(columns), ""
	}

	var all Trait
	for _, t := range traits {
		all |= t
	}
	setTraits(&o, all)
	return o
}

func setTraits(o *function.Overload, all Trait) {
	has := func(t Trait) bool { return all&t != 0 }
	o.Leakproof = has(Leakproof)
	o.Infallible = has(Infallible) || o.Leakproof
	o.Cheap = has(Cheap)
	o.CalledOnNull = has(CalledOnNull)
	switch {
	case has(Volatile):
		o.Volatility = function.Volatile
	case has(Stable):
		o.Volatility = function.Stable
	}
	switch {
	case has(DrawsRandom):
		o.Effects = function.DrawsRandom
	case has(Volatile) && !has(Effectless):
		o.Effects = function.AnyEffects
	}
}

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func parseField(text string) (field types.Field) {
	words := strings.Fields(text)
	if len(words) == 2 {
		field.Name = words[0]
	}
	name, isArray := strings.CutSuffix(words[len(words)-1], "[]")
	if isArray {
		name = "_" + name
	}
	var ok bool
	if field.Type, ok = types.ByName(name); !ok {
		panic("kernel: no type " + name)
	}
	return field
}
