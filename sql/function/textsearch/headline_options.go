package textsearch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

type headlineOptions struct {
	minWords, maxWords, shortWord, maxFragments int
	startSel, stopSel, fragmentDelimiter        string
	highlightAll                                bool
}

// headlineOption is name=value, where the value may be in either kind of quotes.
var headlineOption = regexp.MustCompile(`^"?([^\s=,"]+)"?\s*=\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|[^\s,"'][^\s,]*)`)

func parseHeadlineOptions(text string) headlineOptions {
	o := headlineOptions{minWords: 15, maxWords: 35, shortWord: 3, startSel: "<b>", stopSel: "</b>", fragmentDelimiter: " ... "}
	const separators = ", \t\r\n"
	for rest := strings.TrimLeft(text, separators); rest != ""; {
		parts := headlineOption.FindStringSubmatch(rest)
		if parts == nil {
			panic(pgerr.New(pgerr.SyntaxError, `invalid parameter list format: "%s"`, text))
		}
		value := parts[2]
		if quote := value[:1]; quote == `"` || quote == "'" {
			value = strings.ReplaceAll(value[1:len(value)-1], quote+quote, quote)
		}
		o.set(parts[1], value)
		rest = strings.TrimLeft(rest[len(parts[0]):], separators)
	}
	o.check()
	return o
}

func (o *headlineOptions) set(name, value string) {
	numbers := map[string]*int{"minwords": &o.minWords, "maxwords": &o.maxWords, "shortword": &o.shortWord, "maxfragments": &o.maxFragments}
	texts := map[string]*string{"startsel": &o.startSel, "stopsel": &o.stopSel, "fragmentdelimiter": &o.fragmentDelimiter}
	switch key := strings.ToLower(name); {
	case numbers[key] != nil:
		*numbers[key] = int(pgerr.Must(types.Int4.Parse(nil, []byte(value), nil)).Word)
	case texts[key] != nil && len(value) >= 1<<15:
		panic(pgerr.New(pgerr.InvalidParameterValue, `value for "%s" is too long`, name))
	case texts[key] != nil:
		*texts[key] = value
	case key == "highlightall":
		o.highlightAll = slices.Contains([]string{"1", "on", "true", "t", "y", "yes"}, strings.ToLower(value))
	default:
		panic(pgerr.New(pgerr.InvalidParameterValue, `unrecognized headline parameter: "%s"`, name))
	}
}

func (o *headlineOptions) check() {
	var problem string
	switch {
	case o.highlightAll:
	case o.minWords >= o.maxWords:
		problem = "MinWords must be less than MaxWords"
	case o.minWords <= 0:
		problem = "MinWords must be positive"
	case o.shortWord < 0:
		problem = "ShortWord must be >= 0"
	case o.maxFragments < 0:
		problem = "MaxFragments must be >= 0"
	}
	if problem != "" {
		panic(pgerr.New(pgerr.InvalidParameterValue, "%s", problem))
	}
}
