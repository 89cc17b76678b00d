package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// A bit string is held as its digits, '0' and '1', which also order it.
var bitsCodec = Codec{Parse: parseBits, Print: appendBytes, Decode: decodeBits, Encode: encodeBits}

func parseBits(buf, text []byte, _ *Format) (Value, error) {
	base, width, kind := 2, 1, "binary"
	if len(text) > 0 && text[0]|0x20 == 'x' {
		base, width, kind, text = 16, 4, "hexadecimal", text[1:]
	} else if len(text) > 0 && text[0]|0x20 == 'b' {
		text = text[1:]
	}
	for _, r := range string(text) {
		digit, err := strconv.ParseUint(string(r), base, 8)
		if err != nil {
			return Null, pgerr.New(pgerr.InvalidTextRepresentation, `"%c" is not a valid %s digit`, r, kind)
		}
		buf = AppendBits(buf, int64(digit), width)
	}
	return Value{Bytes: buf}, nil
}

// AppendBits appends the last bits of n, whose sign fills those past the 64th.
func AppendBits(dst []byte, n int64, width int) []byte {
	for shift := width - 1; shift >= 0; shift-- {
		dst = append(dst, '0'+byte(n>>shift&1))
	}
	return dst
}

func decodeBits(buf, data []byte, _ *Format) (Value, error) {
	if len(data) < 4 {
		return Null, checkLength(data, 4)
	}
	length, packed := int(binary.BigEndian.Uint32(data)), data[4:]
	if err := checkLength(packed, (length+7)/8); err != nil {
		return Null, err
	}
	for _, b := range packed {
		buf = AppendBits(buf, int64(b), 8)
	}
	return Value{Bytes: buf[:length]}, nil
}

func encodeBits(dst []byte, v Value, _ *Format) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(v.Bytes)))
	for i, digit := range v.Bytes {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= digit & 1 << (7 - i%8)
	}
	return dst
}

func bitsModifier(name, sqlName string, exact bool) *Modifier {
	return &Modifier{
		Parse: func(args []int32) (int32, error) { return parseLength(name, args, 8*maxLength) },
		Print: func(mod int32) string { return fmt.Sprintf("%s(%d)", sqlName, mod) },
		Fit: func(buf []byte, v Value, mod int32, explicit bool) (Value, error) {
			switch length := int(mod); {
			case !explicit && exact && len(v.Bytes) != length:
				return Null, pgerr.New(pgerr.StringDataLengthMismatch, "bit string length %d does not match type bit(%d)", len(v.Bytes), length)
			case !explicit && len(v.Bytes) > length:
				return Null, pgerr.New(pgerr.StringDataRightTruncation, "bit string too long for type bit varying(%d)", length)
			case exact && len(v.Bytes) < length:
				return Value{Bytes: append(append(buf, v.Bytes...), bytes.Repeat([]byte("0"), length-len(v.Bytes))...)}, nil
			default:
				return Value{Bytes: v.Bytes[:min(len(v.Bytes), length)]}, nil
			}
		},
	}
}
