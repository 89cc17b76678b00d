package function_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/function"
	_ "github.com/gpgo/gpgo/sql/function/builtin"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func TestResolve(t *testing.T) {
	for call, want := range map[string]string{
		"+ int2 int4":                 "[integer integer] integer",
		"+ int4 numeric":              "[numeric numeric] numeric",
		"+ float4 int4":               "[real double precision] double precision",
		"+ date unknown":              "42725",
		"+ unknown unknown":           "42725",
		"+ text int4":                 "42883",
		"- timestamp unknown":         "[timestamp without time zone timestamp without time zone] interval",
		"= float4 numeric":            "[double precision double precision] boolean",
		"= varchar unknown":           "[text text] boolean",
		"= bpchar varchar":            "[character character] boolean",
		"= bpchar text":               "[text text] boolean",
		"= oid int4":                  "[oid oid] boolean",
		"= _int4 unknown":             "[integer[] integer[]] boolean",
		"= json json":                 "42883",
		"|| unknown int4":             "[text integer] text",
		"round int4":                  "[double precision] double precision",
		"round int4 int4":             "[numeric integer] numeric",
		"max unknown":                 "[text] text",
		"sum unknown":                 "42725",
		"lag int4 int4 numeric":       "[numeric integer numeric] numeric",
		"first_value unknown":         "42804",
		"date_trunc unknown date":     "[text timestamp with time zone] timestamp with time zone",
		"generate_series int4 int8":   "[bigint bigint] bigint",
		"concat_ws unknown int4 bool": "[text integer boolean] text",
	} {
		words := strings.Fields(call)
		var args []types.T
		for _, name := range words[1:] {
			arg, _ := types.ByName(name)
			args = append(args, arg)
		}
		r, err := function.Resolve(words[0], args, nil)
		if function.IsOperator(words[0]) {
			r, err = function.ResolveOperator(words[0], args...)
		}
		got := fmt.Sprint(r.Args, r.Result)
		if err != nil {
			got = string(pgerr.From(err).Code)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}
