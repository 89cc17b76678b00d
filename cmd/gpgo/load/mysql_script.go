package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// dumpScript cuts a MySQL dump into statements. They are bytes and not yet text,
// since mysqldump writes binary values raw.
type dumpScript struct {
	*window
	delimiter []byte
	// unfinished is set between mysqldump's opening comment and its closing one.
	unfinished bool
}

var (
	dumpPreamble = regexp.MustCompile(`^(?:\s+|(?:--|#)[^\n]*|/\*M!999999[^\n]*|/\*[^!M](?s:.*?)\*/|(?i:delimiter) +(\S+))`)
	dumpOpening  = regexp.MustCompile(`^-- (MySQL|MariaDB) dump`)
)

func (s *dumpScript) advance(size int) {
	s.text, s.line = s.text[size:], s.line+bytes.Count(s.text[:size], []byte("\n"))
}

// next returns a statement and its line, or io.EOF.
func (s *dumpScript) next() (statement string, line int, err error) {
	for {
		m := dumpPreamble.FindSubmatch(s.text)
		end := -1
		if m == nil {
			end = s.statementEnd()
		}
		switch {
		case m != nil && (len(m[0]) < len(s.text) || s.ended):
			if m[1] != nil {
				s.delimiter = bytes.Clone(m[1])
			}
			s.unfinished = dumpOpening.Match(m[0]) || s.unfinished && !bytes.HasPrefix(m[0], []byte("-- Dump completed"))
			s.advance(len(m[0]))
		case end >= 0:
			statement, line = string(s.text[:end]), s.line
			s.advance(end + len(s.delimiter))
			return statement, line, nil
		case !s.ended:
			if err := s.fill(); err != nil {
				return "", 0, err
			}
		case len(s.text) > 0:
			return "", 0, fmt.Errorf("line %d: the dump is cut short within a statement", s.line)
		case s.unfinished:
			return "", 0, errors.New(`the dump is cut short: it lacks its closing line, "-- Dump completed"`)
		default:
			return "", 0, io.EOF
		}
	}
}

// statementEnd finds the first delimiter outside quotes and comments.
func (s *dumpScript) statementEnd() int {
	var closing []byte
	for i := 0; i < len(s.text); i++ {
		switch rest := s.text[i:]; {
		case closing == nil && bytes.HasPrefix(rest, s.delimiter):
			return i
		case closing == nil && (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`'):
			closing = rest[:1]
		case closing == nil && bytes.HasPrefix(rest, []byte("/*")):
			closing = []byte("*/")
		case closing == nil && (rest[0] == '#' || bytes.HasPrefix(rest, []byte("-- "))):
			closing = []byte("\n")
		case closing == nil:
		case rest[0] == '\\' && (closing[0] == '\'' || closing[0] == '"'):
			i++
		case bytes.HasPrefix(rest, closing):
			closing = nil
		}
	}
	return -1
}
