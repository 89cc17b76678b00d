package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/gpgo/gpgo/format/tabular"
)

// dumpScript cuts a MySQL dump into statements. They are bytes and not yet text,
// since mysqldump writes binary values raw.
type dumpScript struct {
	*tabular.Text
	delimiter []byte
	// unfinished is set between mysqldump's opening comment and its closing one.
	unfinished bool
}

var (
	dumpPreamble = regexp.MustCompile(`^(?:\s+|(?:--|#)[^\n]*|/\*M!999999[^\n]*|/\*[^!M](?s:.*?)\*/|(?i:delimiter) +(\S+))`)
	dumpOpening  = regexp.MustCompile(`^-- (MySQL|MariaDB) dump`)
)

func (s *dumpScript) advance(size int) {
	s.Line += int64(bytes.Count(s.Unread[:size], []byte("\n")))
	s.Unread = s.Unread[size:]
}

// next returns a statement and its line, or io.EOF.
func (s *dumpScript) next() (statement string, line int64, err error) {
	for {
		m := dumpPreamble.FindSubmatch(s.Unread)
		end := -1
		if m == nil {
			end = s.statementEnd()
		}
		switch {
		case m != nil && (len(m[0]) < len(s.Unread) || s.Ended):
			if m[1] != nil {
				s.delimiter = bytes.Clone(m[1])
			}
			s.unfinished = dumpOpening.Match(m[0]) || s.unfinished && !bytes.HasPrefix(m[0], []byte("-- Dump completed"))
			s.advance(len(m[0]))
		case end >= 0:
			statement, line = string(s.Unread[:end]), s.Line
			s.advance(end + len(s.delimiter))
			return statement, line, nil
		case !s.Ended:
			if err := s.Fill(); err != nil {
				return "", 0, err
			}
		case len(s.Unread) > 0:
			return "", 0, fmt.Errorf("line %d: the dump is cut short within a statement", s.Line)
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
	for i := 0; i < len(s.Unread); i++ {
		switch rest := s.Unread[i:]; {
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
