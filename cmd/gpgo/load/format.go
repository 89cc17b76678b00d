package load

import (
	"bytes"
	"errors"
	"regexp"
)

// rowReader yields the rows of a file.
type rowReader interface {
	columns() []sourceColumn
	// next returns a record that lasts until the next call, or io.EOF.
	next() (*record, error)
}

type sourceColumn struct {
	name    string
	sqlType string // empty if it must be inferred
}

type record struct {
	line   int
	fields []field
	short  bool // it has fewer fields than it should
}

type field struct {
	text []byte
	kind fieldKind
}

func (f field) isFilled() bool { return len(bytes.TrimSpace(f.text)) > 0 }

type fieldKind uint8

const (
	absent     fieldKind = iota
	written              // by a person or a spreadsheet
	jsonString           // unquoted
	jsonValue
	exact // as the server reads it
)

// allows returns the readings that such a field may have, in a column whose type is known or not.
func (k fieldKind) allows(known bool) readings {
	if k == jsonString && known {
		k = written
	}
	return [...]readings{written: asAnything &^ asJSON, jsonString: asMoment | asTime, jsonValue: asBoolean | withPoint | asJSON, exact: 0}[k]
}

// otherArchives are those that are not read, by their first bytes.
var otherArchives = map[string]string{
	"PK\x03\x04":       "a zip archive or a workbook; unpack it, or save it as CSV",
	"\xd0\xcf\x11\xe0": "a workbook; save it as CSV",
	"\xfd7zXZ":         "compressed with xz; pipe it through xz -dc",
	"BZh91AY":          "compressed with bzip2; pipe it through bzip2 -dc",
}

var (
	jsonArrayStart    = regexp.MustCompile(`^\[\s*(\{|["\d][^\r\n]*\]\s*[\r\n]\[)`)
	indentedJSONStart = regexp.MustCompile(`^\{\s*[\r\n]`)
	// A comment or a Markdown fence does not make a column of text of the objects below it.
	jsonLinesStart = regexp.MustCompile("^((#|//|```)[^\r\n]*[\r\n]+)*\\{")
)

// open starts a reading of a file, whose content tells its format.
func (l *loader) open(in *input) (rowReader, error) {
	r, compressed, err := in.bytes(l.progress(in))
	if err != nil {
		return nil, errDamaged(err)
	}
	if startsWith(r, "PAR1\x15") {
		if compressed {
			err = in.spool(r)
		}
		if err != nil {
			return nil, errDamaged(err)
		}
		return openParquet(in, l.progress(in))
	}
	for magic, what := range otherArchives {
		if startsWith(r, magic) {
			return nil, errors.New("this is " + what)
		}
	}
	w, err := decode(r, l.Encoding)
	if err != nil {
		return nil, err
	}
	switch start := bytes.TrimSpace(w.text); {
	case bytes.HasPrefix(start, []byte("-- MySQL dump")), bytes.Contains(start[:min(len(start), 200)], []byte("-- MariaDB dump")):
		return nil, errors.New("this is a MySQL dump; load it with --format mysqldump")
	case jsonArrayStart.Match(start) && l.Delimiter == 0:
		return nil, errors.New("this is JSON in an array, and JSON Lines needs an object on each line; jq -c '.[]' converts an array of objects")
	case indentedJSONStart.Match(start):
		return nil, errors.New("this JSON is indented, and JSON Lines needs an object on each line; jq -c . converts it")
	case jsonLinesStart.Match(start) && l.Delimiter == 0:
		return newJSONLines(w, &in.keys), nil
	}
	return openDelimited(w, l.Options)
}
