package kernel

import (
	"strings"

	"github.com/gpgo/gpgo/sql/function"
)

// Register adds functions under a section of the reference.
func Register(topic string, fns ...function.Function) {
	for i := range fns {
		fns[i].Topic = topic
	}
	function.Register(fns...)
}

// Describe returns a function with its documentation. Its names are separated by spaces.
func Describe(names, doc, example, want string, overloads ...function.Overload) function.Function {
	all := strings.Fields(names)
	return function.Function{Name: all[0], Aliases: all[1:], Doc: doc, Example: function.Example{SQL: example, Want: want}, Overloads: overloads}
}

// ForTypes makes an overload for each of the named types, which stands for T in the signature.
func ForTypes(names, signature string, build func(signature string) function.Overload) (overloads []function.Overload) {
	for name := range strings.FieldsSeq(names) {
		overloads = append(overloads, build(strings.ReplaceAll(signature, "T", name)))
	}
	return overloads
}
