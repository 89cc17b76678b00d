package types

import (
	"bytes"
	"encoding/binary"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func rangeCodec(d *Def) Codec {
	return Codec{
		Parse: func(buf, text []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			p := rangeParser{of: d, format: f, kind: "range", text: text, rest: text}
			written := p.cutRange()
			p.expectEnd()
			return Value{Bytes: d.AppendRange(buf, p.convert(written))}, nil
		},
		Print: func(dst []byte, v Value, f *Format) []byte {
			r, _ := d.NextRange(v.Bytes)
			return d.printRange(dst, r, f)
		},
		Decode: func(buf, wire []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			return Value{Bytes: d.AppendRange(buf, d.readRange(wire, f))}, nil
		},
		Encode: func(dst []byte, v Value, f *Format) []byte {
			r, _ := d.NextRange(v.Bytes)
			return d.writeRange(dst, r, f)
		},
	}
}

func multirangeCodec(d *Def) Codec {
	return Codec{
		Parse: func(buf, text []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			p := rangeParser{of: d, format: f, kind: "multirange", text: text, rest: text}
			return Value{Bytes: d.AppendRanges(buf, d.MergeRanges(p.multirange()))}, nil
		},
		Print: func(dst []byte, v Value, f *Format) []byte {
			dst = append(dst, '{')
			for i, r := range d.Ranges(nil, v.Bytes) {
				if i > 0 {
					dst = append(dst, ',')
				}
				dst = d.printRange(dst, r, f)
			}
			return append(dst, '}')
		},
		Decode: func(buf, wire []byte, f *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			r := wireReader(wire)
			var ranges []Range
			for range r.int32() {
				ranges = append(ranges, d.readRange(r.take(r.int32()), f))
			}
			return Value{Bytes: d.AppendRanges(buf, d.MergeRanges(ranges))}, checkLength(r, 0)
		},
		Encode: func(dst []byte, v Value, f *Format) []byte {
			ranges := d.Ranges(nil, v.Bytes)
			dst = appendInt32s(dst, len(ranges))
			for _, r := range ranges {
				start := len(dst) + 4
				dst = d.writeRange(appendInt32s(dst, 0), r, f)
				binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
			}
			return dst
		},
	}
}

func (d *Def) printRange(dst []byte, r Range, f *Format) []byte {
	if r.Empty {
		return append(dst, "empty"...)
	}
	dst = append(dst, "(["[BoolValue(r.Lower.Inclusive).Word])
	dst = append(d.printBound(dst, r.Lower, f), ',')
	return append(d.printBound(dst, r.Upper, f), ")]"[BoolValue(r.Upper.Inclusive).Word])
}

func (d *Def) printBound(dst []byte, b Bound, f *Format) []byte {
	if b.Null {
		return dst
	}
	text := d.Subtype.Print(nil, b.Value, f)
	if len(text) == 0 || bytes.ContainsAny(text, `()[],"\`+blanks) {
		return appendQuoted(dst, text, func(c byte) byte { return c })
	}
	return append(dst, text...)
}

func (d *Def) writeRange(dst []byte, r Range, f *Format) []byte {
	dst = append(dst, r.flags())
	for _, b := range [...]Bound{r.Lower, r.Upper} {
		if !r.Empty && !b.Null {
			dst = appendSized(dst, d.Subtype.Def, b.Value, f)
		}
	}
	return dst
}

func (d *Def) readRange(wire wireReader, f *Format) Range {
	flags := wire.take(1)[0]
	bound := func(missing, inclusive byte) Bound {
		if flags&(missing|rangeEmpty) != 0 {
			return Bound{Value: Null}
		}
		return Bound{Value: pgerr.Must(d.Subtype.Decode(nil, wire.take(wire.int32()), f)), Inclusive: flags&inclusive != 0}
	}
	lower := bound(rangeNoLower, rangeLowerInclusive)
	upper := bound(rangeNoUpper, rangeUpperInclusive)
	pgerr.Check(checkLength(wire, 0))
	if flags&rangeEmpty != 0 {
		return Range{Empty: true}
	}
	return d.MakeRange(lower, upper)
}

// rangeParser reads the text of a range or a multirange, and panics with a *pgerr.Error if it is malformed.
type rangeParser struct {
	of         *Def
	format     *Format
	kind       string
	text, rest []byte
}

func (p *rangeParser) fail(detail string) {
	panic(pgerr.New(pgerr.InvalidTextRepresentation, `malformed %s literal: "%s"`, p.kind, p.text).Detail("%s", detail))
}

// accept skips blanks, and then a word if it is there.
func (p *rangeParser) accept(word string) bool {
	p.rest = bytes.TrimLeft(p.rest, blanks)
	found := len(p.rest) >= len(word) && bytes.EqualFold(p.rest[:len(word)], []byte(word))
	if found {
		p.rest = p.rest[len(word):]
	}
	return found
}

func (p *rangeParser) expectEnd() {
	if len(bytes.Trim(p.rest, blanks)) > 0 {
		p.fail("Junk after right parenthesis or bracket.")
	}
}

func (p *rangeParser) multirange() (ranges []Range) {
	if !p.accept("{") {
		p.fail("Missing left brace.")
	}
	for !p.accept("}") {
		if ranges != nil && !p.accept(",") {
			p.fail("Expected comma or end of multirange.")
		}
		ranges = append(ranges, p.convert(p.cutRange()))
	}
	p.expectEnd()
	return ranges
}

// cutRange reads a range, and leaves its bounds as text.
func (p *rangeParser) cutRange() (r Range) {
	if p.accept("empty") {
		return Range{Empty: true}
	}
	r.Lower.Inclusive = p.accept("[")
	if !r.Lower.Inclusive && !p.accept("(") {
		p.fail("Missing left parenthesis or bracket.")
	}
	r.Lower.Value = p.cutBound()
	if !p.accept(",") {
		p.fail("Missing comma after lower bound.")
	}
	r.Upper.Value = p.cutBound()
	r.Upper.Inclusive = p.accept("]")
	if !r.Upper.Inclusive && !p.accept(")") {
		p.fail("Too many commas.")
	}
	return r
}

func (p *rangeParser) cutBound() Value {
	text, size := cutMember(p.rest, ",)]")
	p.rest = p.rest[size:]
	if len(p.rest) == 0 {
		p.fail("Unexpected end of input.")
	}
	return Value{Bytes: text, Null: size == 0}
}

// convert parses the bounds that cutRange has left as text.
func (p *rangeParser) convert(r Range) Range {
	if r.Empty {
		return r
	}
	for _, b := range [...]*Bound{&r.Lower, &r.Upper} {
		if !b.Null {
			b.Value = pgerr.Must(p.of.Subtype.Input(nil, b.Bytes, p.format))
		}
	}
	return p.of.MakeRange(r.Lower, r.Upper)
}
