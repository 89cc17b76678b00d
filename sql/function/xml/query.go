package xml

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/xmldoc"
)

func init() {
	exists := func(r *row) bool { return search(r).exists() }
	kernel.Register(topic,
		fn("xpath", "What an expression of XPath 1.0 finds. An array of pairs gives prefixes their namespaces.",
			`xpath('/n:a/text()', '<a xmlns="u">b</a>', '{{n,u}}')`, "{b}", kernel.F1("text, xml -> xml[]", find), kernel.F1("text, xml, text[] -> xml[]", find)),
		fn("xpath_exists", "Whether it finds anything.", "xpath_exists('//c', '<a><b/></a>')", "f",
			kernel.F1("text, xml -> bool", exists), kernel.F1("text, xml, text[] -> bool", exists)),
		fn("xmlexists", "The standard's spelling of that.", "xmlexists('//b' PASSING '<a><b/></a>')", "t", kernel.F1("text, xml -> bool", exists)),
	)
	function.Register(internal("XML rows", kernel.F1("text, xml, text[], text[], int4[] -> text[]", tableRows)))
}

// namespacesOf reads an array of prefixes and URIs, in pairs.
func namespacesOf(pairs []types.Value) map[string]string {
	namespaces := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0].Null || pair[1].Null {
			panic(pgerr.New(pgerr.NullValueNotAllowed, "neither namespace name nor URI may be null"))
		}
		namespaces[string(pair[0].Bytes)] = string(pair[1].Bytes)
	}
	return namespaces
}

// search takes a path, a document and perhaps namespaces.
func search(r *row) result {
	var mapping types.Array
	key := r.Text(0)
	if len(r.Args) > 2 {
		mapping = r.Array(2)
		key += "\x00" + r.Text(2)
	}
	p := kernel.Memo(r.Call, key, func(string) path {
		if len(mapping.Dims) > 0 && (len(mapping.Dims) != 2 || mapping.Dims[1].Len != 2) {
			panic(pgerr.New(pgerr.DataException, "invalid array for XML namespace mapping").
				Detail("The array must be two-dimensional with length of the second axis equal to 2."))
		}
		return compilePath(strings.Clone(r.Text(0)), namespacesOf(mapping.Elems))
	})
	return p.evaluate(r.Ctx, pgerr.Must(xmldoc.Parse(r.Text(1), true)))
}

func find(r *row) types.Array {
	var found []types.Value
	for _, part := range search(r).asXML() {
		found = append(found, types.TextValue(part))
	}
	return types.List(found)
}

// ColumnKind says how XMLTABLE turns what a column's path finds into the text of its value.
type ColumnKind int64

// The kinds of column.
const (
	OtherColumn ColumnKind = iota
	XMLColumn
	NumberColumn
)

// tableRows is XMLTABLE. It takes the rows' path, the document, the namespaces, and
// the columns' paths and kinds. Each row is the text of its columns, or NULL where a path finds nothing.
func tableRows(r *row) kernel.Set {
	paths := kernel.Memo(r.Call, r.Text(0)+"\x00"+r.Text(2)+r.Text(3), func(string) (paths []path) {
		namespaces := namespacesOf(r.Array(2).Elems)
		for _, text := range append([]types.Value{r.Value(0)}, r.Array(3).Elems...) {
			if text.Null {
				panic(pgerr.New(pgerr.NullValueNotAllowed, "column filter expression must not be null"))
			}
			paths = append(paths, compilePath(string(text.Bytes), maps.Clone(namespaces)))
		}
		return paths
	})
	ctx, kinds := r.Ctx, r.Array(4).Elems
	rows := paths[0].evaluate(ctx, pgerr.Must(xmldoc.Parse(strings.Clone(r.Text(1)), true))).nodes
	return kernel.Stream(func() (types.Value, bool) {
		if len(rows) == 0 {
			return types.Null, false
		}
		columns := make([]types.Value, len(kinds))
		for i, kind := range kinds {
			columns[i] = columnText(paths[1+i].evaluate(ctx, rows[0]), ColumnKind(kind.Word))
		}
		rows = rows[1:]
		return types.ArrayValue(types.Text, columns...), true
	})
}

func columnText(found result, kind ColumnKind) types.Value {
	switch truth, isBool := found.scalar.(bool); {
	case !found.exists():
		return types.Null
	case kind == XMLColumn:
		return types.TextValue(strings.Join(found.asXML(), ""))
	case kind == NumberColumn && isBool:
		return types.Value{Bytes: types.Int4.Print(nil, types.BoolValue(truth), nil)}
	case found.scalar != nil:
		return types.TextValue(found.scalarText())
	case len(found.nodes) > 1:
		panic(pgerr.New(pgerr.CardinalityViolation, "more than one value returned by column XPath expression"))
	}
	return types.TextValue(found.nodes[0].StringValue())
}
