// Package btreegist is the extension btree_gist's operator of distance. Its operator classes are listed with all others, in package system.
//
// This package is part of the engine's inside and has no stable API.
package btreegist

import (
	"strings"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	_ "github.com/gpgo/gpgo/sql/function/builtin" // which has subtraction
	"github.com/gpgo/gpgo/sql/function/kernel"
	_ "github.com/gpgo/gpgo/sql/function/money" // likewise
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	distances := []function.Overload{kernel.F2("oid, oid -> oid", func(a, b int64) int64 { return max(a, b) - min(a, b) }, kernel.Infallible)}
	operands, _ := types.ByNames(strings.Fields("int2 int4 int8 float4 float8 money date time timestamp timestamptz interval"))
	for _, t := range operands {
		distances = append(distances, distance(t))
	}
	extension.Register(extension.Extension{Name: "btree_gist", Version: "1.7", Comment: "support for indexing common datatypes in GiST"},
		kernel.Describe("<->", "The distance between two values.", "3 <-> 10", "7", distances...))
}

// distance subtracts the lesser of two values from the greater.
func distance(t types.T) function.Overload {
	minus := function.Builtin("-", t, t)
	return function.Overload{Args: []types.T{t, t}, Result: minus.Result, Kernel: function.ByRow(func(c *function.Call, args []types.Value) (types.Value, error) {
		if t.Compare(args[0], args[1]) < 0 {
			return minus.Overload.Apply(c, args[1], args[0])
		}
		return minus.Overload.Apply(c, args[0], args[1])
	})}
}
