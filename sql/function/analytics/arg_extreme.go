package analytics

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("arg_min", "The first argument of a row where the second is least.", argExtreme(-1))
	register("arg_max", "The first argument of a row where the second is greatest.", argExtreme(1))
}

// leader is the best row so far.
type leader struct {
	value, key types.Value
	seen       bool
}

func argExtreme(sign int) function.Overload {
	challenge := func(l *leader, value, key types.Value, c *function.Call) {
		if !l.seen || sign*c.Args[1].Compare(key, l.key) > 0 {
			l.value = types.Value{Word: value.Word, Bytes: append(l.value.Bytes[:0], value.Bytes...)}
			l.key = types.Value{Word: key.Word, Bytes: append(l.key.Bytes[:0], key.Bytes...)}
			l.seen = true
		}
	}
	fold := func(c *function.Call) kernel.Fold[leader] {
		byWords := c.Args[1].Rep == types.RepInt
		return kernel.Fold[leader]{
			Add: func(l *leader, r *kernel.Row) {
				if !byWords || !l.seen || sign*cmp.Compare(r.Int(1), l.key.Word) > 0 {
					challenge(l, r.Value(0), r.Value(1), c)
				}
			},
			Save: func(dst []byte, l *leader) []byte {
				if !l.seen {
					return dst
				}
				return types.AppendMember(types.AppendMember(dst, c.Args[0].Def, l.value), c.Args[1].Def, l.key)
			},
			Merge: func(l *leader, saved []byte, _ *function.Call) {
				if len(saved) > 0 {
					value, rest := types.NextMember(saved, c.Args[0].Def)
					key, _ := types.NextMember(rest, c.Args[1].Def)
					challenge(l, value, key, c)
				}
			},
			Final: func(l *leader, _ *function.Call) types.Value {
				if !l.seen {
					return types.Null
				}
				return l.value
			},
			Size: func(l *leader) int { return cap(l.value.Bytes) + cap(l.key.Bytes) },
		}
	}
	o := kernel.Declare("anyelement, anycompatible -> anyelement", kernel.Infallible)
	o.Aggregate = &function.Aggregate{
		New:               func(c *function.Call) function.Accumulator { return fold(c).New(c) },
		State:             func([]types.T) types.T { return types.Bytea },
		IgnoresDuplicates: true,
		ComparesLast:      true,
		OrdersLast:        true,
	}
	return o
}
