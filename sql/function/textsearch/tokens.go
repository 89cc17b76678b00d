package textsearch

import (
	"context"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// kind is a kind of token, by its number in PostgreSQL's default parser.
type kind uint8

const (
	asciiWord kind = iota + 1
	word
	numWord
	email
	url
	host
	scientific
	version
	numPart
	wordPart
	asciiPart
	blank
	tag
	protocol
	numCompound
	asciiCompound
	wordCompound
	urlPath
	file
	decimalNumber
	signedInt
	unsignedInt
	entity
)

var kinds = [...]struct{ alias, description string }{
	asciiWord:     {"asciiword", "Word, all ASCII"},
	word:          {"word", "Word, all letters"},
	numWord:       {"numword", "Word, letters and digits"},
	email:         {"email", "Email address"},
	url:           {"url", "URL"},
	host:          {"host", "Host"},
	scientific:    {"sfloat", "Scientific notation"},
	version:       {"version", "Version number"},
	numPart:       {"hword_numpart", "Hyphenated word part, letters and digits"},
	wordPart:      {"hword_part", "Hyphenated word part, all letters"},
	asciiPart:     {"hword_asciipart", "Hyphenated word part, all ASCII"},
	blank:         {"blank", "Space symbols"},
	tag:           {"tag", "XML tag"},
	protocol:      {"protocol", "Protocol head"},
	numCompound:   {"numhword", "Hyphenated word, letters and digits"},
	asciiCompound: {"asciihword", "Hyphenated word, all ASCII"},
	wordCompound:  {"hword", "Hyphenated word, all letters"},
	urlPath:       {"url_path", "URL path"},
	file:          {"file", "File or path name"},
	decimalNumber: {"float", "Decimal notation"},
	signedInt:     {"int", "Signed integer"},
	unsignedInt:   {"uint", "Unsigned integer"},
	entity:        {"entity", "XML entity"},
}

// isIndexed reports whether tokens of the kind go to a dictionary, and so take a place.
func (k kind) isIndexed() bool { return k != blank && k != tag && k != protocol && k != entity }

// isCompound reports whether a token of the kind is followed by its parts.
func (k kind) isCompound() bool {
	return k == url || k == numCompound || k == asciiCompound || k == wordCompound
}

func (k kind) isNumber() bool {
	return k == scientific || k == version || k == decimalNumber || k == signedInt || k == unsignedInt
}

type token struct {
	kind kind
	text string
}

// tokenizer cuts text into the tokens of PostgreSQL's default parser.
type tokenizer struct {
	rest   string
	tokens []token
	// inScript is set within a script or a style element, whose text is no words.
	inScript bool
	// noHostAbove saves looking again: no host starts while rest is longer than this.
	noHostAbove int
}

func tokenize(ctx context.Context, text string) []token {
	t := tokenizer{rest: text, noHostAbove: len(text)}
	for t.rest != "" {
		pgerr.CheckInterrupt(ctx)
		t.next()
	}
	return t.tokens
}

// take makes a token of the next bytes, unless there are none.
func (t *tokenizer) take(k kind, size int) bool {
	if size > 0 {
		t.tokens = append(t.tokens, token{k, t.rest[:size]})
		t.rest = t.rest[size:]
	}
	return size > 0
}

func (t *tokenizer) takeMatch(k kind, pattern *regexp.Regexp) bool {
	return t.take(k, len(pattern.FindString(t.rest)))
}

func isDigit(r rune) bool       { return '0' <= r && r <= '9' }
func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isASCIIAlnum(r rune) bool  { return isDigit(r) || isASCIILetter(r) }
func isAlnum(r rune) bool       { return isDigit(r) || unicode.IsLetter(r) }
func isWordRune(r rune) bool    { return isAlnum(r) || unicode.IsMark(r) }

// run returns the length of the longest start of s whose characters all pass a test.
func run(s string, test func(rune) bool) int { return len(s) - len(strings.TrimLeftFunc(s, test)) }

var (
	tagPattern = regexp.MustCompile(`^<(?:(?s:!--.*?--)|(?:/[A-Za-z]|[A-Za-z:_])[\pL0-9:_.-]*(?:/|\s` + tagInside + `)?|(?:\?x|![Dd])` + tagInside + `)>`)
	// hiddenTag starts or ends an element whose text is not shown.
	hiddenTag         = regexp.MustCompile(`(?i)^<(/?)(?:script|style)[\s>]`)
	entityPattern     = regexp.MustCompile(`^&(?:[A-Za-z:_][\pL0-9:_.-]*|#\d+|#[xX][[:xdigit:]]+);`)
	scientificPattern = regexp.MustCompile(`^[-+]?\d+(?:\.\d+)?[eE][-+]?\d+`)
	versionPattern    = regexp.MustCompile(`^\d+(?:\.\d+){2,}`)
	decimalPattern    = regexp.MustCompile(`^[-+]?\d+\.\d+`)
)

const tagInside = `(?:[\w\s=#/:.&?%~-]|"(?s:[^"\\]|\\.)*"|'(?s:[^'\\]|\\.)*')*`

func (t *tokenizer) next() {
	first, size := utf8.DecodeRuneInString(t.rest)
	var found bool
	switch {
	case first == '<':
		found = t.takeTag()
	case t.inScript:
	case isAlnum(first):
		found = t.takeWord()
	case first == '-' || first == '+':
		found = t.takeSigned()
	case first == '&':
		found = t.takeMatch(entity, entityPattern)
	case first == '/' || first == '~' || first == '.':
		found = t.take(file, pathSize(t.rest))
	}
	if !found {
		t.take(blank, size+run(t.rest[size:], func(r rune) bool {
			return r != '<' && (t.inScript || !isAlnum(r) && !strings.ContainsRune("-+&/", r))
		}))
	}
}

func (t *tokenizer) takeTag() bool {
	if hidden := hiddenTag.FindStringSubmatch(t.rest); hidden != nil {
		t.inScript = hidden[1] == ""
	}
	return t.takeMatch(tag, tagPattern)
}

func (t *tokenizer) takeSigned() bool {
	digits := run(t.rest[1:], isDigit)
	switch {
	case digits == 0:
		return false
	case versionPattern.MatchString(t.rest[1:]):
		return t.take(blank, 1)
	}
	return t.takeMatch(scientific, scientificPattern) || t.takeMatch(decimalNumber, decimalPattern) || t.take(signedInt, 1+digits)
}

// classify returns the kind of a run of letters and digits.
func classify(text string) kind {
	switch {
	case run(text, isASCIILetter) == len(text):
		return asciiWord
	case run(text, isDigit) == len(text):
		return unsignedInt
	case strings.ContainsFunc(text, isDigit):
		return numWord
	}
	return word
}

// takeWord takes what starts with a letter or a digit.
func (t *tokenizer) takeWord() bool {
	size := run(t.rest, isWordRune)
	k, after := classify(t.rest[:size]), t.rest[size:]
	digits := run(t.rest, isDigit)
	if digits > 0 && digits < size && t.rest[digits]|0x20 == 'e' && t.takeMatch(scientific, scientificPattern) {
		return true
	}
	if after == "" || after[0] == ' ' {
		return t.take(k, size)
	}
	switch {
	case t.takeAddress():
	case k == numWord && after[0] == '@' && t.takeEmail(size):
	case k == unsignedInt && after[0] == '.':
		return t.takeMatch(version, versionPattern) || t.takeMatch(scientific, scientificPattern) ||
			t.takeMatch(decimalNumber, decimalPattern) || t.take(k, size)
	case k == asciiWord && strings.HasPrefix(after, "://"):
		t.take(protocol, size+len("://"))
	case k != word && pathTail(after) > 0:
		t.take(file, size+pathTail(after))
	case k != unsignedInt && t.takeCompound(size):
	default:
		t.take(k, size)
	}
	return true
}

// scanHost returns the length of the labels that s starts with, and of the longest
// start of those that ends in a top-level domain, which is two letters or more.
func scanHost(s string) (labels, hostSize int) {
	labels = run(s, isASCIIAlnum)
	for labels > 0 && labels < len(s) && strings.IndexByte("._-", s[labels]) >= 0 {
		label := s[labels+1:]
		label = label[:run(label, isASCIIAlnum)]
		if label == "" {
			break
		}
		isDomain := s[labels] == '.' && len(label) >= 2 && classify(label) == asciiWord
		labels += 1 + len(label)
		if isDomain {
			hostSize = labels
		}
	}
	if port, found := strings.CutPrefix(s[hostSize:], ":"); found && hostSize > 0 && run(port, isDigit) > 0 {
		hostSize += 1 + run(port, isDigit)
	}
	return labels, hostSize
}

func (t *tokenizer) takeEmail(localSize int) bool {
	domain, found := strings.CutPrefix(t.rest[localSize:], "@")
	if !found {
		return false
	}
	_, size := scanHost(domain)
	return size > 0 && t.take(email, localSize+1+size)
}

func isURLRune(r rune) bool { return ' ' < r && r < 0x7f && !strings.ContainsRune("\"<>\\^`{|}", r) }

// takeAddress takes an email address, a host, or a URL with its parts.
func (t *tokenizer) takeAddress() bool {
	if len(t.rest) > t.noHostAbove {
		return false
	}
	labels, size := scanHost(t.rest)
	if labels > 0 && t.takeEmail(labels) {
		return true
	}
	if size == 0 {
		t.noHostAbove = len(t.rest) - labels
		return false
	}
	if path := run(t.rest[size:], isURLRune); path > 1 && t.rest[size] == '/' {
		t.tokens = append(t.tokens, token{url, t.rest[:size+path]})
		return t.take(host, size) && t.take(urlPath, path)
	}
	return t.take(host, size)
}

// pathStep is what may stand before a name in a path, with the name, or else ends it with two dots.
var pathStep = regexp.MustCompile(`^(?:(?:/(?:~|\.\.?)?)*/[.~]?\w[\w-]*|(?:/(?:~|\.\.?)?)*/\.\.(?:[\s/]|$)|\.\w[\w-]*)`)

// pathTail returns the length of the folders, names and extensions that s starts with.
func pathTail(s string) (size int) {
	for {
		step := pathStep.FindString(s[size:])
		if trimmed := strings.TrimRight(step, "/ \t\n\r\f"); step == "" || strings.HasSuffix(trimmed, "..") {
			return size + len(trimmed)
		}
		size += len(step)
	}
}

var pathStart = regexp.MustCompile(`^(?:~\w[\w-]*|~|\.\.?)`)

// pathSize returns the length of a path that starts with a slash, a tilde or a dot, or zero.
func pathSize(s string) int {
	start := pathStart.FindString(s)
	after := s[len(start):]
	switch isHome := len(start) > 1 && start[0] == '~'; {
	case isHome || strings.HasPrefix(after, "/") && pathTail(after) > 0:
		return len(start) + pathTail(after)
	case start == ".." && (after == "" || after[0] == '/' || unicode.IsSpace(rune(after[0]))):
		return len(start)
	}
	return 0
}

var (
	partKinds     = map[kind]kind{asciiWord: asciiPart, word: wordPart, numWord: numPart}
	compoundKinds = map[kind]kind{asciiWord: asciiCompound, word: wordCompound, numWord: numCompound}
)

// takeCompound takes a word with hyphens, and then its parts, if the first part has more after it.
func (t *tokenizer) takeCompound(firstSize int) bool {
	size := firstSize
	for strings.HasPrefix(t.rest[size:], "-") {
		part := t.rest[size+1:]
		part = part[:run(part, isWordRune)]
		if first, _ := utf8.DecodeRuneInString(part); !isAlnum(first) || classify(part) == unsignedInt {
			break
		}
		size += 1 + len(part)
	}
	if size == firstSize {
		return false
	}
	whole := t.rest[:size]
	t.tokens = append(t.tokens, token{compoundKinds[classify(strings.ReplaceAll(whole, "-", ""))], whole})
	for part := range strings.SplitSeq(whole, "-") {
		t.take(partKinds[classify(part)], len(part))
		if len(t.rest) > 1 && t.rest[0] == '-' && run(t.rest[1:], isAlnum) > 0 {
			t.take(blank, 1)
		}
	}
	return true
}
