package jsondoc

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// Member is a key and its value.
type Member struct {
	Key   string
	Value Doc
}

// MemberList returns an object's members.
func (d Doc) MemberList() (members []Member) {
	for key, value := range d.Members() {
		members = append(members, Member{key, value})
	}
	return members
}

// NewArray joins elements, with no space.
func NewArray(elements []Doc) Doc {
	text := []byte{'['}
	for i, element := range elements {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, element...)
	}
	return Doc(append(text, ']'))
}

// NewObject joins members, with no space.
func NewObject(members []Member) Doc {
	text := []byte{'{'}
	for i, m := range members {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(AppendString(text, m.Key), ':'), m.Value...)
	}
	return Doc(append(text, '}'))
}

// Number returns the value of a number.
func (d Doc) Number() decimal.Number {
	n, err := decimal.Parse(unsafe.Slice(unsafe.StringData(string(d)), len(d)))
	if err != nil {
		panic(pgerr.From(err))
	}
	return n
}

// AppendCanonical appends d as jsonb: numbers as numeric prints them, and of
// each key only its last value, shorter keys first.
func (d Doc) AppendCanonical(dst []byte) []byte { return d.appendIndented(dst, "", 0) }

// AppendPretty is AppendCanonical with a line for each value.
func (d Doc) AppendPretty(dst []byte) []byte { return d.appendIndented(dst, "    ", 0) }

func (d Doc) appendIndented(dst []byte, indent string, depth int) []byte {
	switch d.Kind() {
	case String:
		if strings.IndexByte(string(d), '\\') < 0 {
			return append(dst, d...)
		}
		return AppendString(dst, d.Text())
	case Number:
		return d.Number().AppendText(dst)
	case Missing, Null, Boolean:
		return append(dst, d...)
	}
	if depth >= MaxDepth {
		panic(tooDeep())
	}
	members := make([]Member, 0, 8) // on the stack
	for key, value := range d.Members() {
		members = append(members, Member{key, value})
	}
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Or(len(a.Key)-len(b.Key), strings.Compare(a.Key, b.Key)) })
	members = slices.CompactFunc(members, func(a, b Member) bool { return a.Key == b.Key })
	for element := range d.Elements() {
		members = append(members, Member{Value: element})
	}
	dst = append(dst, d[0])
	for i, m := range members {
		if i > 0 {
			dst = append(dst, ',')
		}
		if indent != "" {
			dst = append(append(dst, '\n'), strings.Repeat(indent, depth+1)...)
		} else if i > 0 {
			dst = append(dst, ' ')
		}
		if d.Kind() == Object {
			dst = append(AppendString(dst, m.Key), ": "...)
		}
		dst = m.Value.appendIndented(dst, indent, depth+1)
	}
	if indent != "" {
		dst = append(append(dst, '\n'), strings.Repeat(indent, depth)...)
	}
	return append(dst, d[len(d)-1])
}

// AppendKey appends bytes that compare as canonical documents do in jsonb.
func (d Doc) AppendKey(dst []byte) []byte {
	if d == "[]" { // which alone sorts first, at the top level
		return append(dst, 0)
	}
	return d.appendKey(dst)
}

func (d Doc) appendKey(dst []byte) []byte {
	switch dst = append(dst, byte(d.Kind())); d.Kind() {
	case Number:
		return d.Number().AppendKey(dst)
	case Array, Object:
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.Len()))
		for child := range d.children {
			dst = child.appendKey(dst)
		}
		return dst
	}
	return append(append(dst, d.Text()...), 0)
}

// Contains is jsonb's @>, for canonical documents.
func (d Doc) Contains(ctx context.Context, part Doc) bool {
	if d.Kind() == Array && part.IsScalar() {
		part = "[" + part + "]"
	}
	return d.contains(ctx, part)
}

func (d Doc) contains(ctx context.Context, part Doc) bool {
	pgerr.CheckInterrupt(ctx)
	switch {
	case d.Kind() != part.Kind():
		return false
	case d.Kind() == Number:
		return d.Number().Cmp(part.Number()) == 0
	case d.IsScalar():
		return d == part
	case d.Kind() == Object:
		fields := d.Fields(part.Len())
		for key, value := range part.Members() {
			if !fields.Get(key).contains(ctx, value) {
				return false
			}
		}
		return true
	}
	elements := slices.Collect(d.Elements())
	for wanted := range part.Elements() {
		if !slices.ContainsFunc(elements, func(element Doc) bool { return element.contains(ctx, wanted) }) {
			return false
		}
	}
	return true
}
