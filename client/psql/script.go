package psql

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Command is a statement, or a backslash command, of a script.
type Command struct {
	// Input is the lines that were read to find it, as psql -a echoes them.
	Input string
	// SQL is empty for a backslash command, except for one like \g that ends a statement.
	SQL string
	// Backslash is the command's name and arguments.
	Backslash []string
	// Unordered is set for a query whose rows may come in any order.
	Unordered bool
}

// scanner cuts a script into commands by psql's lexical rules.
type scanner struct {
	in        *bufio.Reader
	variables map[string]string
	line      string // what is left of the current one
	started   bool

	input, sql strings.Builder
	closing    string // what ends the open quote, if there is one
	escapes    bool   // the open quote is an E'' string
	comments   int    // depth of block comments
	parens     int
	blocks     int      // depth of BEGIN ... END in a function's body
	words      []string // the first few, in lower case
	ordered    bool
}

func (s *scanner) readLine() (string, error) {
	line, err := s.in.ReadString('\n')
	if !s.started {
		line, s.started = strings.TrimPrefix(line, "\ufeff"), true
	}
	if line != "" && errors.Is(err, io.EOF) {
		return line + "\n", nil
	}
	return line, err
}

// next returns io.EOF after the last command.
func (s *scanner) next() (Command, error) {
	for {
		if s.line != "" {
			if c, done := s.step(); done {
				return c, nil
			}
			continue
		}
		line, err := s.readLine()
		if errors.Is(err, io.EOF) && s.input.Len()+s.sql.Len() > 0 {
			return s.finish(nil, true), nil
		} else if err != nil {
			return Command{}, err
		}
		if s.closing != "" || s.comments > 0 || strings.TrimRight(line, "\r\n") != "" {
			s.line = line
			s.input.WriteString(line)
		}
	}
}

func (s *scanner) finish(backslash []string, endsStatement bool) Command {
	c := Command{Input: s.input.String(), Backslash: backslash}
	s.input.Reset()
	if endsStatement {
		c.SQL = strings.TrimSuffix(s.sql.String(), "\n")
		c.Unordered = !s.ordered && s.startsWith("select", "with", "values", "table", "insert", "update", "delete", "merge", "copy", "execute")
		s.sql.Reset()
		s.words, s.ordered, s.parens, s.blocks = nil, false, 0, 0
	}
	return c
}

func (s *scanner) startsWith(words ...string) bool {
	return len(s.words) > 0 && slices.Contains(words, s.words[0])
}

func (s *scanner) take(n int) {
	s.sql.WriteString(s.line[:n])
	s.line = s.line[n:]
}

const identifier = `[A-Za-z_\x{80}-\x{10ffff}][\w\x{80}-\x{10ffff}]*`

var (
	wordSyntax     = regexp.MustCompile(`^` + identifier + `(?:\$[\w$]*)?`)
	dollarSyntax   = regexp.MustCompile(`^\$(?:` + identifier + `)?\$`)
	variableSyntax = regexp.MustCompile(`^:(?:(\w+)|'(\w+)'|"(\w+)")`)
)

// step reads one token, and reports whether it ended a command.
func (s *scanner) step() (_ Command, done bool) {
	at := func(prefix string) bool { return strings.HasPrefix(s.line, prefix) }
	switch c := s.line[0]; {
	case s.closing != "":
		s.quoted()
	case at("/*"):
		s.comments++
		s.take(2)
	case s.comments > 0 && at("*/"):
		s.comments--
		s.take(2)
	case s.comments > 0:
		s.take(1)
	case s.sql.Len() == 0 && at("--"):
		s.line = ""
	case s.sql.Len() == 0 && c <= ' ':
		s.line = s.line[1:]
	case at("--"):
		s.take(len(s.line))
	case at(`\;`):
		s.line = s.line[1:]
		s.take(1)
	case c == '\\':
		args := s.backslashArgs()
		return s.finish(args, args[0] == `\g` || args[0] == `\gset`), true
	case c == ';' && s.parens <= 0 && s.blocks == 0:
		s.take(1)
		return s.finish(nil, true), true
	case at("::"):
		s.take(2)
	case c == ':':
		if value, ok := s.variable(); ok {
			s.sql.WriteString(value)
		} else {
			s.take(1)
		}
	default:
		s.token()
	}
	return Command{}, false
}

func (s *scanner) quoted() {
	switch {
	case s.escapes && (s.line[0] == '\\' || strings.HasPrefix(s.line, "''")):
		s.take(2)
	case strings.HasPrefix(s.line, s.closing):
		s.take(len(s.closing))
		s.closing, s.escapes = "", false
	default:
		s.take(1)
	}
}

func (s *scanner) token() {
	size := 1
	switch c := s.line[0]; {
	case c == '\'' || c == '"':
		s.closing = s.line[:1]
	case c == '$':
		s.closing = dollarSyntax.FindString(s.line)
		size = max(len(s.closing), 1)
	case c == '(':
		s.parens++
	case c == ')':
		s.parens--
	case (c == 'e' || c == 'E') && s.line[1] == '\'':
		s.closing, s.escapes, size = "'", true, 2
	case c >= 'A':
		if word := wordSyntax.FindString(s.line); word != "" {
			size = len(word)
			s.noteWord(strings.ToLower(word))
		}
	}
	s.take(size)
}

func (s *scanner) noteWord(word string) {
	if len(s.words) < 4 {
		s.words = append(s.words, word)
	}
	if word == "order" && (s.parens == 0 || s.parens == 1 && s.startsWith("copy")) {
		s.ordered = true
	}
	if !s.startsWith("create") || s.parens > 0 || !slices.Contains(s.words, "function") && !slices.Contains(s.words, "procedure") {
		return
	}
	if word == "begin" || word == "case" && s.blocks > 0 {
		s.blocks++
	} else if word == "end" && s.blocks > 0 {
		s.blocks--
	}
}

// variable reads :name, :'name' or :"name", if that variable is set.
func (s *scanner) variable() (_ string, ok bool) {
	m := variableSyntax.FindStringSubmatch(s.line)
	if m == nil {
		return "", false
	}
	value, ok := s.variables[m[1]+m[2]+m[3]]
	if !ok {
		return "", false
	}
	s.line = s.line[len(m[0]):]
	if m[1] != "" {
		return value, true
	}
	quote := m[0][1:2]
	return quote + strings.ReplaceAll(value, quote, quote+quote) + quote, true
}

var (
	quotedArgument = regexp.MustCompile(`^'((?:[^'\\]|''|\\.)*)'`)
	unescape       = strings.NewReplacer("''", "'", `\'`, "'", `\\`, `\`, `\n`, "\n", `\t`, "\t")
)

// backslashArgs reads up to the end of the line or the next backslash.
func (s *scanner) backslashArgs() []string {
	args := []string{`\`}
	for s.line = s.line[1:]; s.line != "" && s.line[0] != '\\'; {
		last := &args[len(args)-1]
		if value, ok := s.variable(); ok {
			*last += value
		} else if m := quotedArgument.FindStringSubmatch(s.line); m != nil {
			*last, s.line = *last+unescape.Replace(m[1]), s.line[len(m[0]):]
		} else if s.line[0] > ' ' {
			*last, s.line = *last+s.line[:1], s.line[1:]
		} else if s.line = strings.TrimLeft(s.line[1:], " \t\r\n"); s.line != "" && s.line[0] != '\\' {
			args = append(args, "")
		}
	}
	s.line = strings.TrimPrefix(s.line, `\\`)
	return args
}

// copyLine returns the next line of inline COPY data, or io.EOF at its end.
func (s *scanner) copyLine() (string, error) {
	line, err := s.readLine()
	if strings.TrimRight(line, "\r\n") == `\.` {
		return "", io.EOF
	}
	return line, err
}
