package overload

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Candidates are the functions that a name may mean.
type Candidates struct {
	name catalog.QualifiedName
	all  []*function.Overload
	// definitions has those that are users'.
	definitions map[*function.Overload]*catalog.Function
}

// Match is the function that a call means.
type Match struct {
	function.Resolved
	// Definition is nil if the function is built in.
	Definition *catalog.Function
}

// Candidates returns the functions that a name may mean.
func (r *Resolver) Candidates(name catalog.QualifiedName, location int32) Candidates {
	c := Candidates{name: name, all: append(r.builtins(name), r.Added(name, location)...)}
	for _, f := range r.userFunctions(name, location) {
		if c.definitions == nil {
			c.definitions = map[*function.Overload]*catalog.Function{}
		}
		o := signatureOf(f)
		c.all = append(c.all, o)
		c.definitions[o] = f
	}
	return c
}

// Only returns one function as the only candidate.
func Only(f *catalog.Function) Candidates {
	o := signatureOf(f)
	return Candidates{catalog.QualifiedName{Name: f.Name}, []*function.Overload{o}, map[*function.Overload]*catalog.Function{o: f}}
}

// IsStrict reports whether the function gives NULL for a NULL argument.
func (m Match) IsStrict() bool {
	if m.Definition != nil {
		return m.Definition.Strict
	}
	return !m.Overload.CalledOnNull
}

// HasUserFunction reports whether any of the candidates is a user's.
func (c Candidates) HasUserFunction() bool { return len(c.definitions) > 0 }

// Resolve chooses the candidate that fits some arguments best. Names is nil if all are positional.
func (c Candidates) Resolve(args []types.T, names []string) (Match, error) {
	if c.HasUserFunction() && slices.ContainsFunc(c.all, givesWay) {
		if r, err := function.ResolveAmong(slices.DeleteFunc(slices.Clone(c.all), givesWay), c.name.String(), args, names); err == nil {
			return Match{r, c.definitions[r.Overload]}, nil
		}
	}
	r, err := function.ResolveAmong(c.all, c.name.String(), args, names)
	return Match{r, c.definitions[r.Overload]}, err
}

func givesWay(o *function.Overload) bool { return o.GivesWay }

// ResolveSpread is Resolve for a call whose last argument is marked VARIADIC.
func (c Candidates) ResolveSpread(args []types.T) (Match, error) {
	r, err := function.ResolveSpread(c.all, c.name.String(), args)
	return Match{r, c.definitions[r.Overload]}, err
}

func (r *Resolver) builtins(name catalog.QualifiedName) []*function.Overload {
	inSystem := syntax.IsSystem(name) && !function.IsInternal(name.Name)
	inInformationSchema := name.Schema == "information_schema" && strings.HasPrefix(name.Name, "_pg_")
	if !inSystem && !inInformationSchema || r.Names.KeepsUsersMeaning(catalog.Functions, name) {
		return nil
	}
	return slices.Clip(function.Overloads(name.Name))
}

// Lacks reports whether a name means a function that one of the database's extensions has only in PostgreSQL.
func (r *Resolver) Lacks(name catalog.QualifiedName, location int32) bool {
	reaches := func(x string) bool { return r.Names.Reaches(r.Env.Scope(), name, x, location) }
	return len(r.Candidates(name, location).all) == 0 && slices.ContainsFunc(extension.HavingFunction(name.Name), reaches)
}

// Added returns the overloads that a name has from the database's extensions.
func (r *Resolver) Added(name catalog.QualifiedName, location int32) (added []*function.Overload) {
	for _, o := range function.ExtensionOverloads(name.Name) {
		if !function.IsInternal(name.Name) && r.Names.Reaches(r.Env.Scope(), name, o.Extension, location) {
			added = append(added, o)
		}
	}
	return added
}

func (r *Resolver) userFunctions(name catalog.QualifiedName, location int32) []*catalog.Function {
	found := r.Names.Functions(r.Env.Scope(), name, location)
	if r.Checking == nil || r.Checking.Name != name.Name || r.Names.IsReplaying() {
		return found
	}
	// The function being created may call itself, and replaces any of its signature.
	others := slices.DeleteFunc(slices.Clone(found), func(f *catalog.Function) bool {
		return catalog.NameOf(f) == catalog.NameOf(r.Checking)
	})
	return append(others, r.Checking)
}

// signatureOf describes a user's function as far as resolution needs. It has no kernel.
func signatureOf(f *catalog.Function) *function.Overload {
	o := &function.Overload{Name: f.Name, Schema: f.Schema, Result: f.Result()}
	if f.Aggregate != nil {
		o.Aggregate = &function.Aggregate{}
	}
	if len(f.Outputs) == 1 {
		o.ResultName = f.Outputs[0].Name
	}
	for _, p := range f.CallParams() {
		o.Variadic = p.Variadic
		if p.Variadic {
			p.Type, _ = function.VariadicElement(p.Type)
		}
		o.Args = append(o.Args, p.Type)
		o.ArgNames = append(o.ArgNames, p.Name)
		if p.Default != nil {
			o.Defaults = append(o.Defaults, types.Null) // a stand-in: the binder supplies the expression
		}
	}
	return o
}
