package builtin

import (
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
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
		fn("pg_collation_for", "The collation of a value.", `COLLATION FOR ('a' COLLATE "de-x-icu")`, `"de-x-icu"`,
			kernel.F1("any -> text", func(r *row) string { return parse.Quote(r.Args[0].Collation(collate.Default).Name) }, calledOnNull, stable)),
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
	)
}

func inputError(r *row) error {
	t := kernel.Memo(r.Call, r.Text(1), func(name string) types.T {
		env, ok := r.Env.(function.TypeEnv)
		if !ok {
			panic(pgerr.Unsupported("naming a type outside a session"))
		}
		return pgerr.Must(env.ParseType(name))
	})
	v, err := t.Input(nil, r.Bytes(0), r.Format())
	if err != nil {
		return err
	}
	return r.Conform(t, v)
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
