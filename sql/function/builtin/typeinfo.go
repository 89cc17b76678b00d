package builtin

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	const colors = "CREATE TYPE color AS ENUM ('red', 'green', 'blue')"
	withColors := func(f function.Function) function.Function {
		f.Example.Setup = colors
		return f
	}
	register("Types",
		fn("pg_typeof", "The type of a value.", "pg_typeof(1 + 1.5)", "numeric",
			kernel.F1("any -> regtype", func(r *row) int64 { return int64(r.Args[0].OID) }, calledOnNull, stable)),
		fn("pg_input_is_valid", "Whether text is valid input for a type.", "pg_input_is_valid('42000000000', 'integer')", "f",
			kernel.F1("text, text -> bool", func(r *row) bool { return inputError(r) == nil }, stable)),
		fn("pg_input_error_info", "The error that text gives as input for a type.", "sql_error_code FROM pg_input_error_info('x', 'integer')", "22P02",
			kernel.F1("text, text -> message text, detail text, hint text, sql_error_code text", func(r *row) value {
				e := new(pgerr.Error)
				if err := inputError(r); err != nil {
					e = pgerr.From(err)
				}
				field := func(text string) value { return value{Bytes: []byte(text), Null: text == ""} }
				return r.Record(field(e.Message), field(e.DetailText), field(e.HintText), field(string(e.Code)))
			}, stable)),
		withColors(fn("enum_first", "The first label of an enum.", "enum_first(NULL::color)", "red",
			kernel.F1("anyenum -> anyenum", func(r *row) int64 { return labelsOf(r)[0].Word }, calledOnNull, stable))),
		withColors(fn("enum_last", "The last label of an enum.", "enum_last(NULL::color)", "blue",
			kernel.F1("anyenum -> anyenum", func(r *row) int64 { return labelsOf(r)[len(labelsOf(r))-1].Word }, calledOnNull, stable))),
		withColors(fn("enum_range", "All labels of an enum, or those between two.", "enum_range('green'::color, NULL)", "{green,blue}",
			kernel.F1("anyenum -> anyarray", enumRange, calledOnNull, stable), kernel.F1("anyenum, anyenum -> anyarray", enumRange, calledOnNull, stable))),
		fn("pg_size_pretty", "A number of bytes in a suitable unit.", "pg_size_pretty(123456789::bigint)", "118 MB",
			kernel.F1("int8 -> text", func(n int64) string { return prettySize(decimal.New(n, 0)) }), kernel.F1("numeric -> text", prettySize)),
		fn("pg_size_bytes", "The inverse of pg_size_pretty.", "pg_size_bytes('1.5 kB')", "1536", kernel.F2("text -> int8", parseSize)),
	)
}

func inputError(r *row) error {
	t := kernel.Memo(r.Call, r.Text(1), func(name string) types.T {
		env, ok := r.Env.(function.TypeEnv)
		if !ok {
			panic(pgerr.Unsupported("naming a type outside a session"))
		}
		return must(env.ParseType(name))
	})
	if t.Class == types.ClassDomain {
		panic(pgerr.Unsupported("checking input for a domain"))
	}
	_, err := t.Input(nil, r.Bytes(0), r.Format())
	return err
}

func labelsOf(r *row) []types.Label {
	if len(r.Args[0].Labels) == 0 {
		panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, "enum %s contains no values", r.Args[0]))
	}
	return r.Args[0].Labels
}

func enumRange(r *row) array {
	var labels []value
	for _, label := range r.Args[0].Labels {
		if len(r.Args) == 1 || (r.IsNull(0) || label.Word >= r.Int(0)) && (r.IsNull(1) || label.Word <= r.Int(1)) {
			labels = append(labels, types.IntValue(label.Word))
		}
	}
	return types.List(labels)
}

var sizeUnits = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}

func prettySize(bytes number) string {
	size, unit := bytes, 0
	for ; size.Abs().Cmp(decimal.New(10<<10, 0)) >= 0 && unit < len(sizeUnits)-1; unit++ {
		size = bytes.DivTo(decimal.New(1<<(10*(unit+1)), 0), 0)
	}
	return fmt.Sprint(size, " ", sizeUnits[unit])
}

var sizeSyntax = regexp.MustCompile(`^\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(\w*)\s*$`)

func parseSize(r *row, text string) int64 {
	if m := sizeSyntax.FindStringSubmatch(text); m != nil {
		n, err := decimal.Parse([]byte(m[1]))
		unit := slices.IndexFunc(sizeUnits, func(unit string) bool { return strings.EqualFold(unit, m[2]) })
		if err == nil && (unit >= 0 || m[2] == "" || strings.EqualFold(m[2], "B")) {
			return numberToInt(r, n.Mul(decimal.New(1<<(10*max(unit, 0)), 0)))
		}
	}
	panic(invalidParameter(`invalid size: "%s"`, text))
}
