package builtin

import (
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/types/jsonpath"
)

func init() {
	const args = "target jsonb, path jsonpath, vars jsonb = {}, silent bool = false -> "
	const sample = `('{"a": [1, 2, 3, 4]}', '$.a[*] ? (@ > $min)', '{"min": 2}')`
	for _, variant := range []struct {
		suffix, doc string
		traits      kernel.Trait
		pathRunner
	}{{}, {"_tz", " It may convert times by the session's zone.", stable, pathRunner{useZone: true}}} {
		path := func(name, description, arguments, want string, o overload) function.Function {
			return fn(name+variant.suffix, description+variant.doc, name+variant.suffix+arguments, want, o)
		}
		register("JSON",
			path("jsonb_path_query", "The items that a path finds.", sample, "3; 4",
				kernel.F1(args+"jsonb", func(r *row) kernel.Set { return setOfDocs(variant.items(r)) }, variant.traits)),
			path("jsonb_path_query_array", "The items that a path finds, as an array.", sample, "[3, 4]",
				kernel.F1(args+"jsonb", func(r *row) doc { return jsondoc.NewArray(variant.items(r)) }, variant.traits)),
			path("jsonb_path_query_first", "The first item that a path finds.", sample, "3",
				kernel.F1(args+"jsonb", func(r *row) doc { return append(variant.items(r), "")[0] }, variant.traits)),
			path("jsonb_path_exists", "Whether a path finds any item.", sample, "t", kernel.F1(args+"bool", variant.exists, variant.traits)),
			path("jsonb_path_match", "The result of a path that is a predicate.", "('[1, 2]', '$[*] > 1')", "t", kernel.F1(args+"bool", variant.matches, variant.traits)),
		)
	}
	register("JSON",
		fn("@?", "jsonb_path_exists, silently.", `'[1, 2]'::jsonb @? '$[*] ? (@ > 2)'`, "f", kernel.F1("jsonb, jsonpath -> bool", pathRunner{}.exists)),
		fn("@@", "jsonb_path_match, silently.", `'{"a": "xy"}'::jsonb @@ '$.a starts with "x"'`, "t", kernel.F1("jsonb, jsonpath -> bool", pathRunner{}.matches)),
	)
}

func setOfDocs(items []doc) kernel.Set {
	rows := make([]value, len(items))
	for i, item := range items {
		rows[i] = types.TextValue(string(item))
	}
	return kernel.SetOf(rows)
}

func docsOf(items []jsonpath.Item) (docs []doc) {
	for _, item := range items {
		docs = append(docs, item.Doc)
	}
	return docs
}

// pathRunner runs a call whose first arguments are a document, a path and perhaps variables.
type pathRunner struct{ useZone bool }

func (p pathRunner) arguments(r *row) (doc, *jsonpath.Path, *jsonpath.Context) {
	c := &jsonpath.Context{Ctx: r.Ctx, Variables: "{}", UseZone: p.useZone, Settings: r.Format().Clock()}
	if len(r.Args) > 2 {
		if c.Variables = jsondoc.Of(r.Bytes(2)); c.Variables.Kind() != jsondoc.Object {
			panic(invalidParameter(`"vars" argument is not an object`))
		}
	}
	return jsondoc.Of(r.Bytes(0)), kernel.Memo(r.Call, r.Text(1), func(text string) *jsonpath.Path { return pgerr.Must(jsonpath.Parse(text)) }), c
}

// isSilent is true of the operators, which have no argument that says so.
func isSilent(r *row) bool { return len(r.Args) < 4 || r.Bool(3) }

// checkPath raises an error, unless it is to be silent and the document is to blame.
func checkPath(err error, silent bool) {
	if !silent || !jsonpath.IsDataError(err) {
		pgerr.Check(err)
	}
}

func (p pathRunner) items(r *row) []doc {
	target, path, c := p.arguments(r)
	items, err := path.Query(target, c)
	checkPath(err, isSilent(r))
	return docsOf(items)
}

func (p pathRunner) exists(r *row) kernel.Maybe[bool] {
	target, path, c := p.arguments(r)
	found, err := path.Exists(target, c)
	checkPath(err, isSilent(r))
	return kernel.If(found, err == nil)
}

func (p pathRunner) matches(r *row) kernel.Maybe[bool] {
	switch items := p.items(r); {
	case len(items) == 1 && items[0].Kind() == jsondoc.Boolean:
		return kernel.If(items[0] == "true", true)
	case len(items) == 1 && items[0] == "null", isSilent(r):
		return kernel.Maybe[bool]{}
	}
	panic(pgerr.New(pgerr.SingletonSQLJSONItemRequired, "single boolean result is expected"))
}
