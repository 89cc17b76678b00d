package builtin

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/charset"
)

func init() {
	digest := func(name, start string, create func() hash.Hash) function.Function {
		return fn(name, "The "+strings.ToUpper(name)+" hash.", "substr("+name+"('abc'), 1, 4)", `\x`+start,
			kernel.F2("bytea -> bytea", func(dst buf, data []byte) buf {
				h := create()
				h.Write(data)
				return h.Sum(dst)
			}, infallible))
	}
	register("Bytes and encodings",
		fn("md5", "The MD5 hash, in hexadecimal.", "md5('abc')", "900150983cd24fb0d6963f7d28e17f72", forTypes("text bytea", "T -> text", func(signature string) overload {
			return kernel.F2(signature, func(dst buf, data []byte) buf {
				sum := md5.Sum(data)
				return hex.AppendEncode(dst, sum[:])
			}, infallible)
		})...),
		digest("sha224", "23097d22", sha256.New224), digest("sha256", "ba7816bf", sha256.New),
		digest("sha384", "cb00753f", sha512.New384), digest("sha512", "ddaf35a1", sha512.New),
		fn("crc32", "The CRC-32 checksum.", "crc32('abc')", "891568578", checksum(crc32.IEEE)),
		fn("crc32c", "The CRC-32C checksum.", "crc32c('abc')", "910901175", checksum(crc32.Castagnoli)),
		fn("encode", "Bytes as text: base64, escape or hex.", "encode('123', 'base64')", "MTIz", kernel.F3("bytea, text -> text", encodeBytes)),
		fn("decode", "The inverse of encode.", "decode('MTIz', 'base64')", `\x313233`, kernel.F3("text, text -> bytea", decodeBytes)),
		fn("convert_to", "Text as bytes in an encoding.", "convert_to('é', 'LATIN1')", `\xe9`, kernel.F2("text, name -> bytea", encodeText)),
		fn("convert_from", "Bytes in an encoding as text.", `convert_from('\x41', 'UTF8')`, "A", kernel.F2("bytea, name -> text", decodeText)),
		fn("convert", "Converts bytes from one encoding to another.", `convert('\xe9', 'LATIN1', 'UTF8')`, `\xc3a9`,
			kernel.F3("bytea, name, name -> bytea", func(data []byte, from, to string) []byte { return encodeText(decodeText(data, from), to) })),
		fn("get_byte", "A byte, counting from 0.", `get_byte('\x1234', 1)`, "52",
			kernel.F2("bytea, int4 -> int4", func(data []byte, i int64) int { return int(data[indexIn(i, len(data))]) })),
		fn("set_byte", "Changes a byte.", `set_byte('\x1234', 1, 64)`, `\x1240`, kernel.F3("bytea, int4, int4 -> bytea", func(data []byte, i, b int64) []byte {
			data = slices.Clone(data)
			data[indexIn(i, len(data))] = byte(b)
			return data
		})),
		fn("get_bit", "A bit, counting from the lowest of the first byte.", `get_bit('\x1234'::bytea, 4)`, "1",
			kernel.F2("bytea, int8 -> int4", func(data []byte, i int64) int { return int(data[indexIn(i, 8*len(data))/8] >> (i % 8) & 1) })),
		fn("set_bit", "Changes a bit.", `set_bit('\x1234'::bytea, 0, 1)`, `\x1334`, kernel.F3("bytea, int8, int4 -> bytea", func(data []byte, i, bit int64) []byte {
			data = slices.Clone(data)
			b := &data[indexIn(i, 8*len(data))/8]
			*b = *b&^(1<<(i%8)) | oneBit(bit)<<(i%8)
			return data
		})),
		fn("bit_count", "The number of bits that are set.", `bit_count('\x1234'::bytea)`, "5", kernel.F1("bytea -> int8", func(data []byte) (count int) {
			for _, b := range data {
				count += bits.OnesCount8(b)
			}
			return count
		}, infallible)),
	)
}

func checksum(polynomial uint32) overload {
	return kernel.F1("bytea -> int8", func(data []byte) int64 { return int64(crc32.Checksum(data, crc32.MakeTable(polynomial))) }, infallible)
}

func oneBit(bit int64) byte {
	if bit != 0 && bit != 1 {
		panic(invalidParameter("new bit must be 0 or 1"))
	}
	return byte(bit)
}

func indexIn(i int64, length int) int64 {
	if i < 0 || int(i) >= length {
		panic(pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", i, length-1))
	}
	return i
}

func encodeBytes(dst buf, data []byte, format string) buf {
	switch strings.ToLower(format) {
	case "hex":
		return hex.AppendEncode(dst, data)
	case "escape":
		return types.AppendEscapes(dst, data, func(b byte) bool { return b == 0 || b >= utf8.RuneSelf })
	case "base64":
		const lineBytes = 57
		for line := range slices.Chunk(data, lineBytes) {
			if dst = base64.StdEncoding.AppendEncode(dst, line); len(line) == lineBytes {
				dst = append(dst, '\n')
			}
		}
		return dst
	}
	panic(invalidParameter(`unrecognized encoding: "%s"`, format))
}

func decodeBytes(dst buf, text []byte, format string) buf {
	switch strings.ToLower(format) {
	case "hex":
		return pgerr.Must(types.DecodeHex(dst, text))
	case "escape":
		return pgerr.Must(types.DecodeEscapes(dst, text))
	case "base64":
		dst, err := base64.StdEncoding.AppendDecode(dst, bytes.Join(bytes.Fields(text), nil))
		if err != nil {
			panic(invalidParameter("invalid base64 sequence: %v", err))
		}
		return dst
	}
	panic(invalidParameter(`unrecognized encoding: "%s"`, format))
}

func encodeText(text []byte, encoding string) []byte {
	return pgerr.Must(pgerr.Must(charset.Find(encoding)).EncodeTail(slices.Clone(text), 0))
}

func decodeText(data []byte, encoding string) []byte {
	data = pgerr.Must(pgerr.Must(charset.Find(encoding)).Decode(data))
	return pgerr.Must(data, types.CheckUTF8(data))
}
