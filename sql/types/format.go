package types

import (
	"cmp"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/charset"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// Format holds the session settings that input and output depend on.
type Format struct {
	TimeZone      *time.Location
	DateStyle     datetime.DateStyle
	IntervalStyle datetime.IntervalStyle
	// ExtraFloatDigits above zero prints the shortest text that reads back exactly.
	ExtraFloatDigits int
	// EscapeBytea is bytea_output = escape.
	EscapeBytea bool
	// XMLDocument is xmloption = document, and XMLHex is xmlbinary = hex.
	XMLDocument, XMLHex bool
	// SearchConfig is default_text_search_config.
	SearchConfig string
	// ClientEncoding is that of text within binary forms. Text forms are always UTF-8, and are converted whole.
	ClientEncoding *charset.Charset
	// Now is the transaction's start, which the inputs 'now' and 'today' name.
	Now time.Time
	// StatementStart is statement_timestamp().
	StatementStart time.Time
	// Objects, if set, gives regclass and its kin their names.
	Objects ObjectNames
}

// ObjectNames converts between the OIDs and the names of catalog objects. The
// kind is the OID of a type such as Regclass.
type ObjectNames interface {
	ObjectName(kind, object OID) (name string, ok bool)
	LookupObject(kind OID, name string) (OID, error)
}

// DefaultFormat returns the settings of a new session.
func DefaultFormat() *Format {
	return &Format{TimeZone: time.UTC, ExtraFloatDigits: 1, SearchConfig: "pg_catalog.english"}
}

// Clock returns the settings that dates and times depend on.
func (f *Format) Clock() datetime.Settings {
	return datetime.Settings{Zone: f.TimeZone, Style: f.DateStyle, Now: f.Now}
}

// AppendClientText adds text to a binary form. It panics with a *pgerr.Error if the client's encoding lacks a character.
func (f *Format) AppendClientText(dst, text []byte) []byte {
	if f == nil || f.ClientEncoding == nil {
		return append(dst, text...)
	}
	return pgerr.Must(f.ClientEncoding.EncodeTail(append(dst, text...), len(dst)))
}

// ClientText returns what a client has sent as valid UTF-8.
func (f *Format) ClientText(data []byte) ([]byte, error) {
	var err error
	if f != nil {
		data, err = f.ClientEncoding.Decode(data)
	}
	return data, cmp.Or(err, CheckUTF8(data))
}
