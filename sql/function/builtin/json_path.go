package builtin

import (
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/types/jsonpath"
)

func init() {
	const args = "target jsonb, path jsonpath, vars jsonb = {}, silent bool = false -> "
	const sample = `('{"a": [1, 2, 3, 4]}', '$.a[*] ? (@ > $min)', '{"min": 2}')`
	register("JSON",
		fn("jsonb_path_query", "The items that a path finds.", "jsonb_path_query"+sample, "3; 4",
			kernel.F1(args+"jsonb", func(r *row) kernel.Set { return setOfDocs(pathItems(r)) })),
		fn("jsonb_path_query_array", "The items that a path finds, as an array.", "jsonb_path_query_array"+sample, "[3, 4]",
			kernel.F1(args+"jsonb", func(r *row) doc { return jsondoc.NewArray(pathItems(r)) })),
		fn("jsonb_path_query_first", "The first item that a path finds.", "jsonb_path_query_first"+sample, "3",
			kernel.F1(args+"jsonb", func(r *row) doc { return append(pathItems(r), "")[0] })),
		fn("jsonb_path_exists", "Whether a path finds any item.", "jsonb_path_exists"+sample, "t", kernel.F1(args+"bool", pathExists)),
		fn("jsonb_path_match", "The result of a path that is a predicate.", `jsonb_path_match('[1, 2]', '$[*] > 1')`, "t", kernel.F1(args+"bool", pathMatches)),
		fn("@?", "jsonb_path_exists, silently.", `'[1, 2]'::jsonb @? '$[*] ? (@ > 2)'`, "f", kernel.F1("jsonb, jsonpath -> bool", pathExists)),
		fn("@@", "jsonb_path_match, silently.", `'{"a": "xy"}'::jsonb @@ '$.a starts with "x"'`, "t", kernel.F1("jsonb, jsonpath -> bool", pathMatches)),
	)
}

func setOfDocs(items []doc) kernel.Set {
	rows := make([]value, len(items))
	for i, item := range items {
		rows[i] = types.TextValue(string(item))
	}
	return kernel.SetOf(rows)
}

// isSilent is true of the operators, which have no argument that says so.
func isSilent(r *row) bool { return len(r.Args) < 4 || r.Bool(3) }

// runPath returns an error only if the document is to blame.
func runPath(r *row) ([]doc, error) {
	variables := doc("{}")
	if len(r.Args) > 2 {
		if variables = jsondoc.Of(r.Bytes(2)); variables.Kind() != jsondoc.Object {
			panic(invalidParameter(`"vars" argument is not an object`))
		}
	}
	path := kernel.Memo(r.Call, r.Text(1), func(text string) *jsonpath.Path { return must(jsonpath.Parse(text)) })
	items, err := path.Query(jsondoc.Of(r.Bytes(0)), variables)
	if !jsonpath.IsDataError(err) {
		check(err)
	}
	return items, err
}

func queryPath(r *row) ([]doc, error) {
	items, err := runPath(r)
	if !isSilent(r) {
		check(err)
	}
	return items, err
}

func pathItems(r *row) []doc {
	items, _ := queryPath(r)
	return items
}

func pathExists(r *row) kernel.Maybe[bool] {
	items, err := queryPath(r)
	return kernel.If(len(items) > 0, err == nil)
}

func pathMatches(r *row) kernel.Maybe[bool] {
	switch items := pathItems(r); {
	case len(items) == 1 && items[0].Kind() == jsondoc.Boolean:
		return kernel.If(items[0] == "true", true)
	case len(items) == 1 && items[0] == "null", isSilent(r):
		return kernel.Maybe[bool]{}
	}
	panic(pgerr.New(pgerr.SingletonSQLJSONItemRequired, "single boolean result is expected"))
}
