package pgcopy

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/internal/swar"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// convertColumn makes v the values of one column. A field that has none is NULL, and is reported.
func (c *chunk) convertColumn(v *vector.Vector, column int, reject func(row int, field []byte, err error)) {
	r := c.reader
	t := r.columns[column].Type.Underlying()
	refs := c.columns[column][:len(c.rowLines)]
	v.Reset(vector.KindOf(t), len(refs))
	for row := 0; c.hasNull[column] && row < len(refs); row++ {
		if refs[row] < 0 {
			v.SetNull(row)
			refs[row] = 0
		}
	}
	if !r.options.Binary && (c.keepText(v, t, refs) || c.parseScaled(v, t, refs) || c.parseIntegers(v, t, refs) || c.parseDates(v, t, refs)) {
		return
	}
	input := t.Input
	if r.options.Binary {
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
			continue
		}
		field := c.Field(refs[row])
		switch value, err := input(c.scratch, field, r.format); {
		case err != nil:
			v.SetNull(row)
			reject(row, field, err)
		case v.Kind == vector.Bytes:
			v.SetBytes(row, value.Bytes)
		default:
			v.Words[row] = value.Word
		}
	}
}

// markDefaults makes v say in which rows a column takes its default.
func (c *chunk) markDefaults(v *vector.Vector, column int) {
	v.Reset(vector.Word, len(c.rowLines))
	for row := range v.Words {
		v.Words[row] = int64(vector.Bit(c.columns[column][row] == csv.MarkerField))
	}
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

// keepText leaves strings where they lie in the chunk, if all surely fit their type.
func (c *chunk) keepText(v *vector.Vector, t types.T, refs []int64) bool {
	const modHeader = 4
	if !t.Is(types.Text) && !t.Is(types.Varchar) {
		return false
	}
	if t.Mod != types.NoMod {
		for _, ref := range refs {
			if ref&vector.MaxBytes > int64(t.Mod-modHeader) {
				return false
			}
		}
	}
	copy(v.Words, refs)
	v.Borrow(c.Data)
	return true
}

// parseScaled reads numerics straight into words, if all are plain and can share a scale.
func (c *chunk) parseScaled(v *vector.Vector, t types.T, refs []int64) bool {
	if v.Kind != vector.Scaled {
		return false
	}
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
		coef, written, ok := c.shortNumber(ref)
		if !ok {
			coef, written, ok = decimal.ParseScaled(c.Field(ref))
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
func (c *chunk) parseIntegers(v *vector.Vector, t types.T, refs []int64) bool {
	if !t.Is(types.Int2) && !t.Is(types.Int4) && !t.Is(types.Int8) {
		return false
	}
	limit := int64(1)<<(8*t.Len-1) - 1
	for row, ref := range refs {
		n, ok := digits(c.lastEight(ref))
		if !ok {
			if v.IsNull(row) {
				continue
			}
			field := c.Field(ref)
			if n, _, ok = decimal.ParseScaled(field); !ok || bytes.IndexByte(field, '.') >= 0 {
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

// parseDates reads dates, if all are valid.
func (c *chunk) parseDates(v *vector.Vector, t types.T, refs []int64) bool {
	if !t.Is(types.Date) {
		return false
	}
	settings := c.reader.format.Clock()
	for row, ref := range refs {
		if v.IsNull(row) {
			continue
		}
		var err error
		if v.Words[row], err = datetime.ParseDate(c.Field(ref), settings); err != nil {
			return false
		}
	}
	return true
}

const zeros = '0' * swar.Ones

// lastEight returns a field of one to eight bytes as a word, padded in front with zeros. For any other it returns no digits.
func (c *chunk) lastEight(ref int64) uint64 {
	offset, length := vector.Span(ref)
	if uint(length-1) >= 8 || offset+length < 8 {
		return 0
	}
	field := ^uint64(0) << (8 * (8 - length) & 63)
	return binary.LittleEndian.Uint64(c.Data[offset+length-8:])&field | zeros&^field
}

// digits reads eight digits at once. Fields differ in length, which a loop would keep mispredicting.
func digits(word uint64) (_ int64, ok bool) {
	word ^= zeros
	ok = (word|(word+6*swar.Ones))&(0xf0*swar.Ones) == 0
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64(uint32(word*10000 + word>>32)), ok
}

// shortNumber reads an unsigned decimal of up to eight bytes.
func (c *chunk) shortNumber(ref int64) (coef int64, scale int, ok bool) {
	word := c.lastEight(ref)
	if points := swar.Matching(word, '.'); points != 0 && ref&vector.MaxBytes > 1 {
		at := bits.TrailingZeros64(points) &^ 7
		before := uint64(1)<<at - 1
		word = word&before<<8 | word&(^before<<8) | '0'
		scale = 7 - at/8
	}
	coef, ok = digits(word)
	return coef, scale, ok
}
