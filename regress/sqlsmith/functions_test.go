package sqlsmith

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"

	"github.com/gpgo/gpgo/regress/rig"
)

// samples returns SQL for the values in the tables of edge values, by type.
func samples(p *probe) map[types.OID][]string {
	values := map[types.OID][]string{}
	for _, table := range []string{"numbers", "strings", "times", "containers"} {
		columns := p.conn.ExecParams(p.t.Context(), "select format_type(atttypid, -1) from pg_attribute where attrelid = $1::regclass order by attnum",
			[][]byte{[]byte(table)}, nil, nil, nil).Read()
		result := p.conn.ExecParams(p.t.Context(), "select * from "+table+" order by id", nil, nil, nil, nil).Read()
		rig.Must(p.t, columns.Err)
		rig.Must(p.t, result.Err)
		for _, row := range result.Rows {
			for i, text := range row {
				value, oid := "null", types.OID(result.FieldDescriptions[i].DataTypeOID)
				if text != nil {
					value = parse.QuoteLiteral(string(text))
				}
				if value += "::" + string(columns.Rows[i][0]); !slices.Contains(values[oid], value) {
					values[oid] = append(values[oid], value)
				}
			}
		}
	}
	return values
}

// call spells a call of an overload.
func call(name string, o *function.Overload, args []string) string {
	switch last := len(args) - 1; {
	case function.IsOperator(name):
		return strings.Join(slices.Insert(args, last, name), " ")
	case o.Window:
		return fmt.Sprintf("%s(%s) over (order by g) from generate_series(1, 3) g", parse.Quote(name), strings.Join(args, ", "))
	case o.Aggregate != nil && o.Aggregate.WithinGroup:
		return fmt.Sprintf("%s(%s) within group (order by %s) from generate_series(1, 3)", parse.Quote(name), strings.Join(args[:last], ", "), args[last])
	}
	return fmt.Sprintf("%s(%s) from generate_series(1, 3)", parse.Quote(name), strings.Join(args, ", "))
}

func TestEveryFunctionOnEdgeValues(t *testing.T) {
	calls := rig.Scale(1, 100)
	p, random := newProbe(t), rand.New(rand.NewPCG(*seed, 0))
	values := samples(p)
	oids := slices.Sorted(maps.Keys(values))
	one := func(oid types.OID) string { return values[oid][random.IntN(len(values[oid]))] }
	argument := func(t types.T) string {
		switch {
		case random.IntN(20) == 0:
			return "null::" + parse.Quote(t.Name)
		case values[t.OID] != nil:
			return one(t.OID)
		case t.IsObjectName():
			return one(types.Oid.OID) + "::" + t.Name
		case t.Is(types.AnyArray) || t.Is(types.AnyCompatibleArray):
			return one(types.Int4.Array.OID)
		case t.Class != types.ClassPseudo:
			return one(types.Text.OID) + "::" + t.String()
		case random.IntN(2) == 0:
			return one(types.Int4.OID)
		}
		return one(oids[random.IntN(len(oids))])
	}
	for _, f := range function.All() {
		for _, o := range f.Overloads {
			for range min(calls, 1+calls*len(o.Args)) {
				var args []string
				for _, t := range o.Args {
					args = append(args, "("+argument(t)+")")
				}
				for o.Variadic && random.IntN(2) == 0 {
					args = append(args, "("+argument(o.Args[len(o.Args)-1])+")")
				}
				p.try("select "+call(f.Name, &o, args)+" limit 100", "50ms")
			}
		}
	}
}
