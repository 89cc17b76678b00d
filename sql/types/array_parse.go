package types

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
)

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
		if count > 0 && !p.accept(p.elem.Delimiter) {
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

func (p *arrayParser) atPunctuation() bool {
	return p.rest[0] == '{' || p.rest[0] == '}' || p.rest[0] == p.elem.Delimiter
}

func (p *arrayParser) unexpected() {
	switch {
	case len(p.rest) == 0:
		p.fail("Unexpected end of input.")
	case p.atPunctuation():
		p.fail(fmt.Sprintf(`Unexpected "%c" character.`, p.rest[0]))
	}
	p.fail("Incorrectly quoted array element.")
}

func (p *arrayParser) element() Value {
	quoted := p.accept('"')
	var text []byte
	kept := 0 // the length without trailing blanks
	literal := quoted
	for len(p.rest) > 0 && p.rest[0] != '"' && (quoted || !p.atPunctuation()) {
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
	return pgerr.Must(p.elem.Input(nil, text[:kept], p.format))
}
