package textsearch

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

var jsonParts = []string{"string", "numeric", "boolean", "key"}

// chosenParts reads one of jsonParts, or all, or an array of those.
func chosenParts(filter jsondoc.Doc) (chosen []string) {
	flags := []jsondoc.Doc{filter}
	if filter.Kind() == jsondoc.Array {
		flags = slices.Collect(filter.Elements())
	}
	for _, flag := range flags {
		switch name := strings.ToLower(flag.Text()); {
		case flag.Kind() == jsondoc.String && name == "all":
			chosen = append(chosen, jsonParts...)
		case flag.Kind() == jsondoc.String && slices.Contains(jsonParts, name):
			chosen = append(chosen, name)
		default:
			panic(pgerr.New(pgerr.InvalidParameterValue, "wrong flag in flag array: %s", flag).
				Hint(`Possible values are: "string", "numeric", "boolean", "key", and "all".`))
		}
	}
	return chosen
}

var scalarParts = map[jsondoc.Kind]string{jsondoc.String: "string", jsondoc.Number: "numeric", jsondoc.Boolean: "boolean"}

func appendTexts(texts []string, d jsondoc.Doc, chosen []string) []string {
	switch kind := d.Kind(); {
	case kind == jsondoc.Array:
		for element := range d.Elements() {
			texts = appendTexts(texts, element, chosen)
		}
	case kind == jsondoc.Object:
		for key, value := range d.Members() {
			if slices.Contains(chosen, "key") {
				texts = append(texts, key)
			}
			texts = appendTexts(texts, value, chosen)
		}
	case slices.Contains(chosen, scalarParts[kind]):
		texts = append(texts, d.Text())
	}
	return texts
}

func jsonVector(c Config, r *row, at int) []byte {
	chosen := []string{"string"}
	if len(r.Args) > at+1 {
		chosen = chosenParts(jsondoc.Of(r.Bytes(at + 1)))
	}
	return c.Vector(appendTexts(nil, jsondoc.Of(r.Bytes(at)), chosen), true).Append(nil)
}

// mapStrings returns a document of type t with its strings changed.
func mapStrings(document []byte, t types.T, change func(string) string) string {
	changed := appendMapped(nil, jsondoc.Of(document), change)
	if t.Is(types.JSONB) {
		changed = jsondoc.Of(changed).AppendCanonical(nil)
	}
	return string(changed)
}

func appendMapped(dst []byte, d jsondoc.Doc, change func(string) string) []byte {
	separator := ""
	switch d.Kind() {
	case jsondoc.String:
		return jsondoc.AppendString(dst, change(d.Text()))
	case jsondoc.Array:
		dst = append(dst, '[')
		for element := range d.Elements() {
			dst = appendMapped(append(dst, separator...), element, change)
			separator = ","
		}
		return append(dst, ']')
	case jsondoc.Object:
		dst = append(dst, '{')
		for key, value := range d.Members() {
			dst = jsondoc.AppendString(append(dst, separator...), key)
			dst = appendMapped(append(dst, ':'), value, change)
			separator = ","
		}
		return append(dst, '}')
	}
	return append(dst, d...)
}
