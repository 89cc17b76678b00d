package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// MaxElems is the most elements that an array may have.
const MaxElems = 1<<27 - 1

// CheckDims refuses a shape that no array can have.
func CheckDims(dims []Dim) error {
	if len(dims) > MaxDims {
		return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", len(dims), MaxDims)
	}
	count := 1
	for _, d := range dims {
		if count *= d.Len; d.Len < 0 || d.Len > MaxElems || count > MaxElems {
			return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxElems)
		}
		if d.Lower+d.Len > math.MaxInt32 {
			return pgerr.New(pgerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return nil
}

func arrayCodec(elem *Def) Codec {
	return Codec{
		Parse: func(buf, text []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			p := arrayParser{elem: T{elem, NoMod}, format: f, text: text, rest: text}
			return Value{Bytes: AppendArray(buf, elem, p.array())}, nil
		},
		Print: func(dst []byte, v Value, f *Format) []byte {
			return printArray(dst, DecodeArray(v.Bytes, elem), elem, f)
		},
		Decode: func(buf, wire []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			return Value{Bytes: AppendArray(buf, elem, readArray(wire, elem, f))}, nil
		},
		Encode: func(dst []byte, v Value, f *Format) []byte {
			a := DecodeArray(v.Bytes, elem)
			hasNull := BoolValue(slices.ContainsFunc(a.Elems, func(v Value) bool { return v.Null }))
			dst = appendInt32s(dst, len(a.Dims), int(hasNull.Word), int(elem.OID))
			for _, d := range a.Dims {
				dst = appendInt32s(dst, d.Len, d.Lower)
			}
			for _, e := range a.Elems {
				dst = appendSized(dst, elem, e, f)
			}
			return dst
		},
	}
}

// vectorOf defines an array type that starts at 0 and is written with spaces.
func vectorOf(name string, elem T) Def {
	def := *elem.Array
	def.Name, def.SQLName = name, name
	def.Parse = func(_, text []byte, f *Format) (Value, error) {
		var words []int64
		for field := range bytes.FieldsSeq(text) {
			v, err := elem.Parse(nil, field, f)
			if err != nil {
				return Null, err
			}
			words = append(words, v.Word)
		}
		return VectorValue(words...), nil
	}
	def.Print = func(dst []byte, v Value, f *Format) []byte {
		for i, e := range DecodeArray(v.Bytes, elem.Def).Elems {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = elem.Print(dst, e, f)
		}
		return dst
	}
	return def
}

func printArray(dst []byte, a Array, elem *Def, f *Format) []byte {
	if len(a.Elems) == 0 {
		return append(dst, "{}"...)
	}
	if slices.ContainsFunc(a.Dims, func(d Dim) bool { return d.Lower != 1 }) {
		dst = append(AppendBounds(dst, a.Dims), '=')
	}
	var text []byte
	return a.AppendNested(dst, "{", ",", "}", func(dst []byte, v Value) []byte {
		if v.Null {
			return append(dst, "NULL"...)
		}
		text = elem.Print(text[:0], v, f)
		if len(text) > 0 && !bytes.ContainsAny(text, `{},"\`+blanks) && !bytes.EqualFold(text, []byte("null")) {
			return append(dst, text...)
		}
		return appendQuoted(dst, text, func(byte) byte { return '\\' })
	})
}

// appendQuoted appends text in double quotes, with an escape before each quote and backslash.
func appendQuoted(dst, text []byte, escape func(byte) byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, escape(c))
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// AppendBounds appends dimensions in the form [1:2][0:3].
func AppendBounds(dst []byte, dims []Dim) []byte {
	for _, d := range dims {
		dst = fmt.Appendf(dst, "[%d:%d]", d.Lower, d.Lower+d.Len-1)
	}
	return dst
}

// AppendNested appends the elements as nested lists, with the given punctuation.
func (a Array) AppendNested(dst []byte, opening, comma, closing string, element func([]byte, Value) []byte) []byte {
	dst = append(dst, opening...)
	for i := 0; len(a.Dims) > 0 && i < a.Dims[0].Len; i++ {
		if i > 0 {
			dst = append(dst, comma...)
		}
		if len(a.Dims) == 1 {
			dst = element(dst, a.Elems[i])
		} else {
			dst = a.Sub(i).AppendNested(dst, opening, comma, closing, element)
		}
	}
	return append(dst, closing...)
}

// Sub returns the i-th subarray, counting from zero, of an array of several dimensions.
func (a Array) Sub(i int) Array {
	size := len(a.Elems) / a.Dims[0].Len
	return Array{a.Dims[1:], a.Elems[i*size : (i+1)*size]}
}

// arrayParser reads an array's text, and panics with a *pgerr.Error if it is malformed.
type arrayParser struct {
	elem       T
	format     *Format
	text, rest []byte
	lengths    []int // of each dimension, or -1 until its first list has ended
	elems      []Value
}

func (p *arrayParser) fail(detail string) {
	panic(pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, p.text).Detail("%s", detail))
}

func (p *arrayParser) accept(c byte) bool {
	p.rest = bytes.TrimLeft(p.rest, blanks)
	if len(p.rest) == 0 || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *arrayParser) array() Array {
	declared := p.bounds()
	if !p.accept('{') {
		p.fail(`Array value must start with "{" or dimension information.`)
	}
	if p.list(0); len(bytes.Trim(p.rest, blanks)) > 0 {
		p.fail("Junk after closing right brace.")
	}
	if declared == nil {
		for _, length := range p.lengths {
			declared = append(declared, Dim{length, 1})
		}
	}
	if !slices.EqualFunc(declared, p.lengths, func(d Dim, length int) bool { return d.Len == length }) {
		p.fail("Specified array dimensions do not match array contents.")
	}
	if err := CheckDims(declared); err != nil {
		panic(err)
	}
	return Array{declared, p.elems}
}

var boundsSyntax = regexp.MustCompile(`^(?:([+-]?\d+):)?([+-]?\d+)\]`)

func (p *arrayParser) bounds() (dims []Dim) {
	for p.accept('[') {
		m := boundsSyntax.FindSubmatch(p.rest)
		if m == nil {
			p.fail(`"[" must introduce explicitly-specified array dimensions.`)
		}
		if p.rest = p.rest[len(m[0]):]; m[1] == nil {
			m[1] = []byte("1")
		}
		lower, lowerErr := strconv.ParseInt(string(m[1]), 10, 32)
		upper, upperErr := strconv.ParseInt(string(m[2]), 10, 32)
		if lowerErr != nil || upperErr != nil {
			panic(pgerr.New(pgerr.ProgramLimitExceeded, "array bound is out of integer range"))
		}
		if upper < lower {
			panic(pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound"))
		}
		dims = append(dims, Dim{int(upper - lower + 1), int(lower)})
	}
	if dims != nil && !p.accept('=') {
		p.fail(`Missing "=" after array dimensions.`)
	}
	return dims
}

// list reads what follows an opening brace.
func (p *arrayParser) list(depth int) {
	const ragged = "Multidimensional arrays must have sub-arrays with matching dimensions."
	if depth == len(p.lengths) {
		if depth == MaxDims {
			panic(pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions exceeds the maximum allowed (%d)", MaxDims))
		}
		if len(p.elems) > 0 {
			p.fail(ragged)
		}
		p.lengths = append(p.lengths, -1)
	}
	count := 0
	for ; !p.accept('}'); count++ {
		if count > 0 && !p.accept(',') {
			p.unexpected()
		}
		if p.accept('{') {
			p.list(depth + 1)
		} else if p.elems = append(p.elems, p.element()); depth+1 != len(p.lengths) {
			p.fail(ragged)
		}
	}
	if p.lengths[depth] >= 0 && p.lengths[depth] != count {
		p.fail(ragged)
	}
	p.lengths[depth] = count
}

func (p *arrayParser) unexpected() {
	switch {
	case len(p.rest) == 0:
		p.fail("Unexpected end of input.")
	case bytes.ContainsAny(p.rest[:1], "{},"):
		p.fail(fmt.Sprintf(`Unexpected "%c" character.`, p.rest[0]))
	}
	p.fail("Incorrectly quoted array element.")
}

func (p *arrayParser) element() Value {
	quoted := p.accept('"')
	var text []byte
	kept := 0 // the length without trailing blanks
	literal := quoted
	for len(p.rest) > 0 && p.rest[0] != '"' && (quoted || bytes.IndexByte([]byte("{},"), p.rest[0]) < 0) {
		escaped := p.rest[0] == '\\' && len(p.rest) > 1
		if escaped {
			p.rest, literal = p.rest[1:], true
		}
		if text = append(text, p.rest[0]); quoted || escaped || bytes.IndexByte([]byte(blanks), p.rest[0]) < 0 {
			kept = len(text)
		}
		p.rest = p.rest[1:]
	}
	if quoted && !p.accept('"') || !quoted && (kept == 0 || len(p.rest) == 0 || p.rest[0] == '"') {
		p.unexpected()
	}
	if !literal && bytes.EqualFold(text[:kept], []byte("null")) {
		return Null
	}
	return must(p.elem.Input(nil, text[:kept], p.format))
}

func must(v Value, err error) Value {
	if err != nil {
		panic(pgerr.From(err))
	}
	return v
}

func appendInt32s(dst []byte, ns ...int) []byte {
	for _, n := range ns {
		dst = binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return dst
}

// appendSized appends a value's binary form after its length, which is -1 for NULL.
func appendSized(dst []byte, t *Def, v Value, f *Format) []byte {
	dst = appendInt32s(dst, -1)
	if start := len(dst); !v.Null {
		dst = t.Encode(dst, v, f)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

// wireReader reads a binary form, and panics with a *pgerr.Error if it is malformed.
type wireReader []byte

func (r *wireReader) take(n int) []byte {
	if n < 0 || n > len(*r) {
		panic(pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message"))
	}
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *wireReader) int32() int { return int(int32(binary.BigEndian.Uint32(r.take(4)))) }

func (r *wireReader) expectType(t *Def) {
	if oid := OID(r.int32()); oid != t.OID {
		panic(pgerr.New(pgerr.DatatypeMismatch, "binary data has type %d instead of expected %d (%s)", oid, t.OID, t.SQLName))
	}
}

func (r *wireReader) sized(t *Def, f *Format) Value {
	size := r.int32()
	if size == -1 {
		return Null
	}
	return must(t.Decode(nil, r.take(size), f))
}

func readArray(r wireReader, elem *Def, f *Format) (a Array) {
	dims, flags := r.int32(), r.int32()
	if dims < 0 || flags&^1 != 0 {
		panic(pgerr.New(pgerr.InvalidBinaryRepresentation, "invalid array header"))
	}
	r.expectType(elem)
	for range dims {
		a.Dims = append(a.Dims, Dim{r.int32(), r.int32()})
	}
	must(Null, CheckDims(a.Dims))
	for range Cardinality(a.Dims) {
		a.Elems = append(a.Elems, r.sized(elem, f))
	}
	must(Null, checkLength(r, 0))
	return a
}
