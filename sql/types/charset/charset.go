// Package charset converts between UTF-8, which is all that gpgo stores, and the encodings of clients and of COPY.
//
// A nil *Charset is UTF-8 itself. No conversion replaces a character: one that the other side lacks is an error.
//
// This package is part of the engine's inside and has no stable API.
package charset

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Charset is an encoding that has one byte for each character.
type Charset struct {
	name  string
	table *charmap.Charmap
}

// names are PostgreSQL's, in the order of their numbers.
var names = strings.Fields(`SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL
	LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252
	ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8 WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004`)

// The numbers of the encodings that need no conversion.
const (
	sqlASCII = 0
	UTF8     = 6
)

var aliases = map[string]string{
	"UNICODE": "UTF8", "ISO88591": "LATIN1", "ISO88592": "LATIN2", "ISO88593": "LATIN3", "ISO88594": "LATIN4", "ISO88599": "LATIN5",
	"ISO885910": "LATIN6", "ISO885913": "LATIN7", "ISO885914": "LATIN8", "ISO885915": "LATIN9", "ISO885916": "LATIN10",
	"WIN": "WIN1251", "ALT": "WIN866", "KOI8": "KOI8R", "SHIFTJIS": "SJIS", "WIN932": "SJIS", "WIN936": "GBK", "WIN949": "UHC", "WIN950": "BIG5",
}

var tables = map[string]*charmap.Charmap{
	"LATIN1": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN3": charmap.ISO8859_3, "LATIN4": charmap.ISO8859_4,
	"LATIN5": charmap.ISO8859_9, "LATIN6": charmap.ISO8859_10, "LATIN7": charmap.ISO8859_13, "LATIN8": charmap.ISO8859_14,
	"LATIN9": charmap.ISO8859_15, "LATIN10": charmap.ISO8859_16,
	"ISO_8859_5": charmap.ISO8859_5, "ISO_8859_6": charmap.ISO8859_6, "ISO_8859_7": charmap.ISO8859_7, "ISO_8859_8": charmap.ISO8859_8,
	"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252, "WIN1253": charmap.Windows1253,
	"WIN1254": charmap.Windows1254, "WIN1255": charmap.Windows1255, "WIN1256": charmap.Windows1256, "WIN1257": charmap.Windows1257,
	"WIN1258": charmap.Windows1258, "WIN866": charmap.CodePage866, "WIN874": charmap.Windows874,
	"KOI8R": charmap.KOI8R, // the library's KOI8-U is another than PostgreSQL's
}

// Name returns that of the encoding with PostgreSQL's number, or "" if there is none.
func Name(number int64) string {
	if number < 0 || number >= int64(len(names)) {
		return ""
	}
	return names[number]
}

var bare = strings.NewReplacer("_", "", "-", "", " ", "", "'", "", "WINDOWS", "WIN")

// Number returns PostgreSQL's number of an encoding, or -1.
func Number(name string) int64 {
	name = bare.Replace(strings.ToUpper(name))
	return int64(slices.IndexFunc(names, func(known string) bool { return bare.Replace(known) == name || known == aliases[name] }))
}

// Find returns the named encoding. SQL_ASCII is taken for UTF-8.
func Find(name string) (*Charset, error) {
	switch number := Number(name); {
	case number < 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid encoding name "%s"`, name)
	case number == UTF8 || number == sqlASCII:
		return nil, nil
	case tables[Name(number)] == nil:
		return nil, pgerr.Unsupported(`encoding "%s"`, name)
	default:
		return &Charset{Name(number), tables[Name(number)]}, nil
	}
}
