package charset

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func errUntranslatable(char []byte, from, to string) error {
	return pgerr.New(pgerr.UntranslatableCharacter, `character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, char, from, to)
}

func isBeyondASCII(b byte) bool { return b >= utf8.RuneSelf }

// Decode returns data as UTF-8, which may be data itself. It does not check data that claims to be UTF-8 already.
func (c *Charset) Decode(data []byte) ([]byte, error) {
	if c == nil || !slices.ContainsFunc(data, isBeyondASCII) {
		return data, nil
	}
	text, _, err := transform.Bytes(decoder{Charset: c}, data)
	return text, err
}

// Reader returns data as UTF-8.
func (c *Charset) Reader(data io.Reader) io.Reader {
	if c == nil {
		return data
	}
	return transform.NewReader(data, decoder{Charset: c})
}

// decoder is the library's, but fails where that gives U+FFFD.
type decoder struct {
	*Charset
	transform.NopResetter
}

func (d decoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	bad := slices.IndexFunc(src[:min(len(src), len(dst))], func(b byte) bool { return d.table.DecodeByte(b) == utf8.RuneError })
	if bad < 0 {
		return d.table.NewDecoder().Transform(dst, src, atEOF)
	}
	if written, read, err = d.table.NewDecoder().Transform(dst, src[:bad], atEOF); err == nil {
		err = errUntranslatable(src[bad:bad+1], d.name, "UTF8")
	}
	return written, read, err
}

// EncodeTail converts, in place, the UTF-8 that buf has from start on.
func (c *Charset) EncodeTail(buf []byte, start int) ([]byte, error) {
	if c == nil {
		return buf, nil
	}
	end := start
	for text := buf[start:]; len(text) > 0; end++ {
		char, size := utf8.DecodeRune(text)
		b, ok := c.table.EncodeRune(char)
		if !ok {
			return buf[:start], errUntranslatable(text[:size], "UTF8", c.name)
		}
		buf[end] = b
		text = text[size:]
	}
	return buf[:end], nil
}

// EncodeMessage converts a text that must be sent whatever it holds, with ? for each character that the encoding lacks.
func (c *Charset) EncodeMessage(text string) string {
	if c == nil {
		return text
	}
	var encoded strings.Builder
	for _, char := range text {
		b, ok := c.table.EncodeRune(char)
		if !ok {
			b = '?'
		}
		encoded.WriteByte(b)
	}
	return encoded.String()
}
