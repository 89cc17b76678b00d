package parquet

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/vector"
)

// leafValue is one entry in a column of scalars.
type leafValue struct {
	levels
	types.Value
	// err says why the stored value has none of its type.
	err error
}

// leafValues has the values of one occurrence of a field, for each of its leaves.
type leafValues [][]leafValue

// leafReader yields the entries of a nested column's leaf, a row at a time.
type leafReader struct {
	cursor
	// ahead are the entries that have been decoded and not yet yielded.
	ahead    []leafValue
	repeated []int32
	values   vector.Vector
}

// maxEntries bounds the scalars in one nested value, since a few bytes can stand for billions of NULLs.
const maxEntries = 4 << 20

func checkValueSize(bytes int) {
	if bytes > maxPage {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "a nested value is longer than %d MB", maxPage>>20))
	}
}

// nextRow returns entries that last until the next call.
func (r *leafReader) nextRow() []leafValue {
	end, size := 0, 0
	for ; end < len(r.ahead) || r.decodeMore(); end++ {
		if end > 0 && r.ahead[end].repetition == 0 {
			break
		}
		if end == maxEntries {
			panic(pgerr.New(pgerr.ProgramLimitExceeded, "a nested value has more than %d elements", maxEntries))
		}
		size += len(r.ahead[end].Bytes)
		checkValueSize(size)
	}
	if end == 0 {
		malformed("a column has fewer rows than its row group")
	}
	row := r.ahead[:end]
	r.ahead = r.ahead[end:]
	return row
}

// decodeMore adds to the entries ahead, and reports whether there were any.
func (r *leafReader) decodeMore() bool {
	n := min(r.available(), vector.BatchRows, batchBytes/r.valueBytes+1)
	if n == 0 {
		return false
	}
	r.repeated = vector.Resize(r.repeated, n)
	r.repetitions.read(r.repeated)
	first := len(r.ahead)
	r.ahead = append(r.ahead, make([]leafValue, n)...)
	entries := r.ahead[first:]
	r.read(&r.values, n, func(row int, err error) { entries[row].err = err })
	var lasting vector.Vector // as the row may go on in another page
	lasting.Append(&r.values, nil)
	for i := range entries {
		entries[i].levels = levels{definition: r.defined[i], repetition: r.repeated[i]}
		entries[i].Value = lasting.Value(i, nil)
	}
	return true
}

// readNested makes v the next rows of a column that is no scalar.
func (f *field) readNested(v *vector.Vector, rows int, leaves []*leafReader, reject func(row int, err error)) {
	v.Reset(vector.Bytes, rows)
	values := make(leafValues, len(leaves))
	for row := range rows {
		var err error
		for i, leaf := range leaves {
			values[i] = leaf.nextRow()
			for j := range values[i] {
				err = cmp.Or(err, values[i][j].err)
			}
		}
		switch {
		case err != nil:
			v.SetNull(row)
			reject(row, err)
		case f.isNull(values):
			v.SetNull(row)
		case f.isArray():
			v.SetBytes(row, f.array(values).Bytes)
		default:
			v.SetAppended(row, f.appendJSON(v.Heap(), values))
		}
	}
}

func (f *field) isNull(values leafValues) bool {
	first := &values[0][0]
	return first.definition < f.presentLevel || f.shape == ScalarShape && first.Null
}

// array returns an occurrence of a list of scalars.
func (f *field) array(values leafValues) types.Value {
	element := f.children[0]
	var elements []types.Value
	for entry := range f.entries(values) {
		if element.isNull(entry) {
			elements = append(elements, types.Null)
		} else {
			elements = append(elements, entry[0][0].Value)
		}
	}
	return types.ArrayValue(element.leaf.t, elements...)
}

// entries yields those of a list or a map. Each lasts until the next.
func (f *field) entries(values leafValues) iter.Seq[leafValues] {
	return func(yield func(leafValues) bool) {
		rest := slices.Clone(values)
		entry := make(leafValues, len(values))
		for len(rest[0]) > 0 && rest[0][0].definition >= f.entry.definition {
			for i, leaf := range rest {
				end := 1
				for end < len(leaf) && leaf[end].repetition > f.entry.repetition {
					end++
				}
				entry[i] = leaf[:end]
				rest[i] = leaf[end:]
			}
			if !yield(entry) {
				return
			}
		}
	}
}

// part returns the values of a structure's field.
func (f *field) part(name string, values leafValues) leafValues {
	for _, child := range f.children {
		if child.name == name {
			return values[:child.leaves]
		}
		values = values[child.leaves:]
	}
	return nil
}

func (f *field) appendJSON(dst []byte, values leafValues) []byte {
	checkValueSize(len(dst))
	switch {
	case f.isNull(values):
		return append(dst, "null"...)
	case f.shape == ScalarShape:
		return appendJSONScalar(dst, f.leaf.t, values[0][0].Value)
	case f.shape == VariantShape:
		return f.appendVariant(dst, values, variantKeys(f.part("metadata", values)[0][0].Bytes))
	case f.shape == ListShape:
		dst = append(dst, '[')
		for entry := range f.entries(values) {
			dst = f.children[0].appendJSON(dst, entry)
			dst = append(dst, ',')
		}
		return closeJSON(dst, ']')
	case f.shape == MapShape:
		key, value := f.children[0], f.children[1]
		dst = append(dst, '{')
		for entry := range f.entries(values) {
			dst = value.appendMember(dst, key.text(entry[:key.leaves]), entry[key.leaves:])
		}
		return closeJSON(dst, '}')
	}
	dst = append(dst, '{')
	for i, child := range f.children {
		if f.dropped == nil || !f.dropped[i] {
			dst = child.appendMember(dst, child.name, values[:child.leaves])
		}
		values = values[child.leaves:]
	}
	for _, name := range f.absent {
		dst = append(jsondoc.AppendString(dst, name), ":null,"...)
	}
	return closeJSON(dst, '}')
}

// text prints an occurrence, and NULL as nothing.
func (f *field) text(values leafValues) string {
	switch {
	case f.isNull(values):
		return ""
	case f.isNested():
		return string(f.appendJSON(nil, values))
	case f.isArray():
		return string(f.sqlType().Print(nil, f.array(values), textFormat))
	}
	return string(f.leaf.t.Print(nil, values[0][0].Value, textFormat))
}

// appendMember appends an occurrence as a member of an object, and a comma.
func (f *field) appendMember(dst []byte, key string, values leafValues) []byte {
	dst = jsondoc.AppendString(dst, key)
	dst = append(dst, ':')
	dst = f.appendJSON(dst, values)
	return append(dst, ',')
}

// closeJSON ends an array or an object, in place of its last comma.
func closeJSON(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte(",")), bracket)
}

// appendJSONScalar writes as a string whatever JSON has no value for, such as a date or NaN.
func appendJSONScalar(dst []byte, t types.T, v types.Value) []byte {
	if t.Is(types.Bool) {
		return strconv.AppendBool(dst, v.IsTrue())
	}
	text := t.Print(nil, v, textFormat)
	mayBeJSON := t.Category == types.CategoryNumeric || t.Is(types.JSON)
	if mayBeJSON && jsondoc.Check(text) == nil {
		return append(dst, text...)
	}
	return jsondoc.AppendString(dst, string(text))
}
