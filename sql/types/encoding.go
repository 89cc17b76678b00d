package types

import (
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/gpgo/gpgo/sql/pgerr"
)

var encodings = map[string]*charmap.Charmap{
	"utf8": nil, "unicode": nil, "sqlascii": nil,
	"latin1": charmap.ISO8859_1, "iso88591": charmap.ISO8859_1, "latin2": charmap.ISO8859_2, "iso88592": charmap.ISO8859_2,
	"latin9": charmap.ISO8859_15, "iso885915": charmap.ISO8859_15, "koi8r": charmap.KOI8R,
	"win1250": charmap.Windows1250, "win1251": charmap.Windows1251, "win1252": charmap.Windows1252,
	"windows1250": charmap.Windows1250, "windows1251": charmap.Windows1251, "windows1252": charmap.Windows1252,
}

// Encoding finds an encoding by PostgreSQL's name for it. One that needs no conversion is nil.
func Encoding(name string) (*charmap.Charmap, error) {
	encoding, known := encodings[strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))]
	if !known {
		return nil, pgerr.Unsupported(`encoding "%s"`, name)
	}
	return encoding, nil
}
