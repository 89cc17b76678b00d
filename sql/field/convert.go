package field

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/internal/swar"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Converter makes values of fields, by their type's own input. It belongs to one goroutine.
type Converter struct {
	Format *types.Format
	// Binary takes the fields in the protocol's binary format.
	Binary bool

	data    Data
	scratch []byte
}

// Convert makes v the values of some fields, which last as long as data does. A negative
// reference is NULL. So is a field that has no value of the type, which is given to reject.
func (c *Converter) Convert(v *vector.Vector, t types.T, data Data, refs []int64, reject func(row int, err error)) {
	c.data = data
	t = t.Underlying()
	v.Reset(vector.KindOf(t), len(refs))
	if least, _ := simd.Bounds(refs); least < 0 {
		for row, ref := range refs {
			if ref < 0 {
				v.SetNull(row)
			}
		}
	}
	if !c.Binary && (c.keepText(v, t, refs) || c.ParseWords(v, t, data, refs)) {
		return
	}
	input := t.Input
	if c.Binary {
		input = binaryInput(t)
	} else if t.Mod == types.NoMod {
		input = t.Parse
	}
	if c.scratch == nil {
		c.scratch = make([]byte, 0, 256)
	}
	if v.Kind == vector.Scaled {
		v.Kind = vector.Bytes
	}
	for row := range v.Words {
		if v.IsNull(row) {
			v.Words[row] = 0
			continue
		}
		switch value, err := input(c.scratch, data.Text(refs[row]), c.Format); {
		case err != nil:
			v.SetNull(row)
			reject(row, err)
		case v.Kind == vector.Bytes:
			v.SetBytes(row, value.Bytes)
		default:
			v.Words[row] = value.Word
		}
	}
}

// ParseWords sets the rows of v that are not NULL to the numbers or the times that some fields spell.
// It reports false for any other type, and may for fields that are not written in the usual way.
func (c *Converter) ParseWords(v *vector.Vector, t types.T, data Data, refs []int64) bool {
	c.data = data
	switch {
	case v.Kind == vector.Scaled:
		return c.parseScaled(v, t, refs)
	case t.Is(types.Int2), t.Is(types.Int4), t.Is(types.Int8):
		return c.parseIntegers(v, t, refs)
	case t.Is(types.Float8):
		return c.parseEach(v, refs, parseFloat)
	case t.Is(types.Bool):
		return c.parseEach(v, refs, parseBool)
	case t.Is(types.Date):
		return c.parseEach(v, refs, datetime.ParseISODate)
	case t.Is(types.Timestamp) && t.Mod == types.NoMod:
		return c.parseEach(v, refs, datetime.ParseISOTimestamp)
	}
	return false
}

func binaryInput(t types.T) func(buf, field []byte, f *types.Format) (types.Value, error) {
	if t.Mod == types.NoMod || t.Modifier == nil {
		return t.Decode
	}
	fitted := make([]byte, 0, 64)
	return func(buf, field []byte, f *types.Format) (types.Value, error) {
		v, err := t.Decode(buf, field, f)
		if err != nil {
			return v, err
		}
		return t.Modifier.Fit(fitted, v, t.Mod, false)
	}
}

// keepText leaves strings where they lie, if all surely fit their type.
func (c *Converter) keepText(v *vector.Vector, t types.T, refs []int64) bool {
	const modHeader = 4
	if !t.Is(types.Text) && !t.Is(types.Varchar) {
		return false
	}
	if t.Mod != types.NoMod {
		for _, ref := range refs {
			if ref >= 0 && ref&vector.MaxBytes > int64(t.Mod-modHeader) {
				return false
			}
		}
	}
	for row, ref := range refs {
		v.Words[row] = max(ref, 0)
	}
	v.Borrow(c.data)
	return true
}

// parseScaled reads numerics straight into words, if all are plain and can share a scale.
func (c *Converter) parseScaled(v *vector.Vector, t types.T, refs []int64) bool {
	precision, scale, declared := t.Precision()
	if !declared {
		precision, scale = decimal.MaxWordDigits, -1
	} else if scale < 0 {
		return false
	}
	limit := decimal.Pow10[min(precision, decimal.MaxWordDigits)]
	for row, ref := range refs {
		if v.IsNull(row) {
			continue
		}
		coef, written, ok := c.data.ShortNumber(ref)
		if !ok {
			coef, written, ok = decimal.ParseScaled(c.data.Text(ref))
		}
		if scale < 0 {
			scale = written
		}
		if ok && written != scale {
			coef, ok = decimal.Rescale(coef, written, scale)
			ok = ok && declared
		}
		if !ok || max(coef, -coef) >= limit {
			return false
		}
		v.Words[row] = coef
	}
	v.Scale = max(scale, 0)
	return true
}

// parseIntegers reads integers, if all are plain and fit.
func (c *Converter) parseIntegers(v *vector.Vector, t types.T, refs []int64) bool {
	limit := int64(1)<<(8*t.Len-1) - 1
	for row, ref := range refs {
		n, ok := digits(c.data.lastEight(ref))
		if !ok {
			if v.IsNull(row) {
				continue
			}
			field := c.data.Text(ref)
			n, _, ok = decimal.ParseScaled(field)
			if !ok || bytes.IndexByte(field, '.') >= 0 {
				return false
			}
		}
		v.Words[row] = n
		if max(n, -n) > limit {
			return false
		}
	}
	return true
}

func (c *Converter) parseEach(v *vector.Vector, refs []int64, parse func(text []byte) (_ int64, ok bool)) bool {
	ok := true
	for row := 0; row < len(refs) && ok; row++ {
		if !v.IsNull(row) {
			v.Words[row], ok = parse(c.data.Text(refs[row]))
		}
	}
	return ok
}

// parseFloat reads a float that has no exponent. Digits and a power of ten that are both exact give a quotient that is rounded right.
func parseFloat(text []byte) (word int64, ok bool) {
	coef, scale, ok := decimal.ParseScaled(text)
	if !ok || max(coef, -coef) > 1<<53 || coef == 0 && text[0] == '-' {
		return 0, false
	}
	return int64(math.Float64bits(float64(coef) / float64(decimal.Pow10[scale]))), true
}

func parseBool(text []byte) (word int64, ok bool) {
	switch string(text) {
	case "t", "true":
		return 1, true
	case "f", "false":
		return 0, true
	}
	return 0, false
}

const zeros = '0' * swar.Ones

// lastEight returns a field of one to eight bytes as a word, padded in front with zeros. For any other it returns no digits.
func (d Data) lastEight(ref int64) uint64 {
	offset, length := vector.Span(ref)
	if uint(length-1) >= 8 || offset+length < 8 {
		return 0
	}
	field := ^uint64(0) << (8 * (8 - length) & 63)
	return binary.LittleEndian.Uint64(d[offset+length-8:])&field | zeros&^field
}

// digits reads eight digits at once. Fields differ in length, which a loop would keep mispredicting.
func digits(word uint64) (_ int64, ok bool) {
	word ^= zeros
	ok = (word|(word+6*swar.Ones))&(0xf0*swar.Ones) == 0
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000 + word>>32)), ok
}

// ShortNumber reads an unsigned decimal of up to eight bytes.
func (d Data) ShortNumber(ref int64) (coef int64, scale int, ok bool) {
	word := d.lastEight(ref)
	if points := swar.Matching(word, '.'); points != 0 && ref&vector.MaxBytes > 1 {
		at := bits.TrailingZeros64(points) &^ 7
		before := uint64(1)<<at - 1
		word = word&before<<8 | word&(^before<<8) | '0'
		scale = 7 - at/8
	}
	coef, ok = digits(word)
	return coef, scale, ok
}
