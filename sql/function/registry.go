package function

import (
	"maps"
	"slices"
	"strings"
)

// The registry is written only while packages are initialized.
var (
	functions = map[string][]*Function{}
	overloads = map[string][]*Overload{}
	// extensionOverloads are kept apart, as a database has them only after CREATE EXTENSION.
	extensionOverloads = map[string][]*Overload{}
)

// Register adds functions. Several may share a name, each with its own
// documentation. Call it only from an init function.
func Register(fns ...Function) {
	for i := range fns {
		fn := &fns[i]
		for _, name := range append([]string{fn.Name}, fn.Aliases...) {
			functions[name] = append(functions[name], fn)
			for _, o := range fn.Overloads {
				o.Name, o.Extension = name, fn.Extension
				if fn.Extension == "" {
					overloads[name] = append(overloads[name], &o)
				} else {
					extensionOverloads[name] = append(extensionOverloads[name], &o)
				}
			}
		}
	}
}

// All returns the registered functions, ordered by name.
func All() (all []*Function) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for _, fn := range functions[name] {
			if fn.Name == name {
				all = append(all, fn)
			}
		}
	}
	return all
}

// Overloads returns the built-in overloads of a name, which the caller must not change.
func Overloads(name string) []*Overload {
	if registered, ok := overloads[name]; ok {
		return slices.Clip(registered)
	}
	return implementationNames()[name]
}

// ExtensionOverloads returns those that extensions add to a name, which the caller must not change.
func ExtensionOverloads(name string) []*Overload { return slices.Clip(extensionOverloads[name]) }

// IsOperator reports whether a function's name is an operator's symbol.
func IsOperator(name string) bool { return strings.Trim(name, "+-*/<>=~!@#%^&|`?") == "" }

// IsInternal reports whether a function stands behind syntax, and so trusts its arguments.
// Such a one has a space in its name. SQL cannot call it, and the catalogs do not list it.
func IsInternal(name string) bool { return strings.Contains(name, " ") && functions[name] != nil }
