package function

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/types"
)

// PostgreSQL's operators and codecs can also be called by the names of the functions
// behind them, such as int4pl, texteq and float8send. Its manual lists none of them.

// operatorSuffixes has the binary operator, or the function, that follows a type in such a name.
var operatorSuffixes = map[string]string{
	"eq": "=", "ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "larger": "greatest", "smaller": "least",
	"pl": "+", "add": "+", "mi": "-", "sub": "-", "mul": "*", "div": "/", "mod": "%", "and": "&", "or": "|", "xor": "#", "cat": "||",
}

// underscored are the types, besides those of dates and times, whose names an underscore follows.
var underscored = []types.T{
	types.Numeric, types.Interval, types.UUID, types.JSONB, types.JSON, types.Inet, types.Cidr, types.Macaddr, types.Macaddr8, types.Point, types.Box, types.XML,
}

var implementationNames = sync.OnceValue(func() map[string][]*Overload {
	named := map[string][]*Overload{}
	for _, t := range types.Builtins() {
		if t.Class != types.ClassBase || t.IsArray() {
			continue
		}
		prefix := t.Name
		if t.Category == types.CategoryDateTime || slices.ContainsFunc(underscored, t.Is) {
			prefix += "_"
		}
		for suffix, operator := range operatorSuffixes {
			if r, err := Resolve(operator, []types.T{t, t}, nil); err == nil && !r.Overload.TypedOnly && r.Args[0].Is(t) && r.Args[1].Is(t) {
				o := *r.Overload
				o.Args, o.Result, o.Variadic, o.CalledOnNull = r.Args, r.Result, false, false
				named[prefix+suffix] = []*Overload{&o}
			}
		}
		if !t.Is(types.NodeTree) {
			in, out := TextCast(types.Cstring, t), TextCast(t, types.Cstring)
			in.Name, out.Name = prefix+"in", prefix+"out"
			named[in.Name], named[out.Name] = []*Overload{in}, []*Overload{out}
		}
		send := func(c *Call, args []types.Value) (types.Value, error) {
			return types.Value{Bytes: t.Encode(nil, args[0], c.Env.Format())}, nil
		}
		named[prefix+"send"] = []*Overload{{Name: prefix + "send", Args: []types.T{t}, Result: types.Bytea, Kernel: ByRow(send)}}
	}
	return named
})
