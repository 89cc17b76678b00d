package function

import (
	"maps"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// PostgreSQL's operators and codecs can also be called by the names of the functions
// behind them, such as int4pl, texteq and float8send. Its manual lists none of them.

// extremeSuffixes has the function that follows a type in such a name.
var extremeSuffixes = map[string]string{"larger": "greatest", "smaller": "least"}

// underscored are the types, besides those of dates and times, whose names an underscore follows.
var underscored = []types.T{
	types.Numeric, types.Interval, types.UUID, types.JSONB, types.JSON, types.Inet, types.Cidr, types.Macaddr, types.Macaddr8, types.Point, types.Box, types.XML,
}

var implementationNames = sync.OnceValue(func() map[string][]*Overload {
	named := map[string][]*Overload{}
	for _, t := range types.Builtins() {
		if t.Class != types.ClassBase || t.Extension != "" || t.IsArray() {
			continue
		}
		prefix := t.Name
		if t.Category == types.CategoryDateTime || slices.ContainsFunc(underscored, t.Is) {
			prefix += "_"
		}
		for suffix, operator := range extremeSuffixes {
			if r, err := Resolve(operator, []types.T{t, t}, nil); err == nil && !t.Incomparable {
				o := *r.Overload
				o.Args, o.Result, o.Variadic, o.CalledOnNull = r.Args, r.Result, false, false
				named[prefix+suffix], named[t.Name+"_"+suffix] = []*Overload{&o}, []*Overload{&o}
			}
		}
		if !t.Is(types.NodeTree) {
			in, out := TextCast(types.Cstring, t), TextCast(t, types.Cstring)
			in.Name, out.Name = prefix+"in", prefix+"out"
			named[in.Name], named[out.Name] = []*Overload{in}, []*Overload{out}
		}
		send := func(c *Call, args []types.Value) (_ types.Value, err error) {
			defer pgerr.Catch(&err)
			return types.Value{Bytes: t.Encode(nil, args[0], c.Env.Format())}, nil
		}
		named[prefix+"send"] = []*Overload{{Name: prefix + "send", Args: []types.T{t}, Result: types.Bytea, Kernel: ByRow(send)}}
	}
	maps.DeleteFunc(named, func(name string, _ []*Overload) bool { return !isMissing(name) }) // which PostgreSQL spells otherwise
	for _, o := range PostgresOperators() {
		if !slices.Contains(named[o.Function], o.Overload) {
			named[o.Function] = append(named[o.Function], o.Overload)
		}
	}
	return named
})
