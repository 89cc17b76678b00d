package collate

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/gpgo/gpgo/sql/pgerr"
)

const unicodeFast = "PG_UNICODE_FAST"

// IsCLocale reports whether a name is one of the C locale's.
func IsCLocale(name string) bool {
	return slices.Contains([]string{"C", "POSIX", "C.UTF-8", "C.UTF8", "C.utf-8", "C.utf8"}, name)
}

// libcName matches language_COUNTRY.encoding@modifier, or a language tag as Windows has them.
var libcName = regexp.MustCompile(`^([a-z]{2,3}[_-][A-Z]{2})(?:\.[\w-]+)?(?:@(\w+))?$`)

// languageTag returns the locale in the form of BCP 47, or "" if it orders by bytes.
func (s Spec) languageTag() (string, error) {
	switch s.Provider {
	case ProviderICU:
		return LanguageTag(s.Locale)
	case ProviderBuiltin:
		if s.Locale == "POSIX" || !IsCLocale(s.Locale) && s.Locale != unicodeFast {
			return "", pgerr.New(pgerr.WrongObjectType, `invalid locale name "%s" for builtin provider`, s.Locale)
		}
	case ProviderLibc:
		if _, err := libcTag(s.Ctype); err != nil {
			return "", err
		}
		return libcTag(s.Locale)
	}
	return "", nil
}

func libcTag(name string) (string, error) {
	if IsCLocale(name) {
		return "", nil
	}
	if match := libcName.FindStringSubmatch(name); match != nil {
		tag := strings.Replace(match[1], "_", "-", 1)
		if match[2] == "latin" {
			tag = strings.Replace(tag, "-", "-Latn-", 1)
		}
		if _, err := language.Parse(tag); err == nil {
			return tag + "-u-ka-shifted-kv-symbol", nil // glibc looks at letters and digits first
		}
	}
	return "", pgerr.New(pgerr.InvalidParameterValue, `could not create locale "%s": No such file or directory`, name).
		Hint("A libc locale has a name such as en_US.UTF-8.")
}

// keywords translates the words of ICU's older syntax, as in de@collation=phonebook.
var keywords = map[string]string{
	"collation": "co", "colalternate": "ka", "colbackwards": "kb", "colcaselevel": "kc", "colcasefirst": "kf",
	"colnormalization": "kk", "colnumeric": "kn", "colreorder": "kr", "colstrength": "ks",
	"phonebook": "phonebk", "traditional": "trad", "non-ignorable": "noignore", "yes": "true", "no": "false",
	"primary": "level1", "secondary": "level2", "tertiary": "level3", "quaternary": "level4", "identical": "identic",
}

// LanguageTag returns the standard form of an ICU locale's name.
func LanguageTag(locale string) (string, error) {
	name, settings, _ := strings.Cut(locale, "@")
	name, _, _ = strings.Cut(name, ".")
	if name == "" || strings.EqualFold(name, "root") {
		name = "und"
	}
	name = strings.ReplaceAll(name, "_", "-")
	if settings != "" {
		name += "-u"
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(settings), func(r rune) bool { return r == ';' || r == '=' }) {
		if short, ok := keywords[word]; ok {
			word = short
		}
		name += "-" + word
	}
	tag, err := language.Raw.Parse(name)
	if err != nil {
		return "", pgerr.New(pgerr.InvalidParameterValue, `ICU locale "%s" has unknown language or syntax`, locale)
	}
	return strings.ReplaceAll(tag.String(), "-true", ""), nil
}

// options are the settings of a locale that the library's weights do not hold.
type options struct {
	// levels is the strength: letters, accents, case, shifted punctuation, and then code points.
	levels int
	// backwards compares accents from the end of the string.
	backwards bool
	// caseLevel tells upper case from lower, whatever the strength.
	caseLevel  bool
	upperFirst bool
	// numeric compares runs of digits by their value.
	numeric bool
	// shifted leaves spaces and punctuation out of the first three levels.
	shifted bool
	// shiftsSymbols does so with symbols too.
	shiftsSymbols bool
}

var strengths = map[string]int{"level1": 1, "level2": 2, "level3": 3, "level4": 4, "identic": 5}

// tailorings are the values of the option co that the library has tables for, by language.
var tailorings = []string{"de-phonebk", "ln-phonetic", "zh-pinyin", "zh-stroke"}

// optionsOf reads the options of a tag, over the defaults of its language.
func optionsOf(tag language.Tag) (options, error) {
	base, _, region := tag.Raw()
	lang := base.String()
	o := options{
		levels:     3,
		backwards:  lang == "fr" && region.String() == "CA",
		upperFirst: lang == "da" || lang == "mt",
		shifted:    lang == "th",
	}
	extension, _ := tag.Extension('u')
	words := extension.Tokens()
	for i := 1; i < len(words); i++ {
		key, value := words[i], "true"
		if i+1 < len(words) && len(words[i+1]) > 2 {
			i++
			value = words[i]
		}
		if !o.set(lang, key, value) {
			return o, pgerr.Unsupported("the collation option %s-%s", key, value)
		}
	}
	return o, nil
}

// set reports false for an option that gpgo cannot follow.
func (o *options) set(lang, key, value string) bool {
	switch key {
	case "ks":
		o.levels = strengths[value]
		return o.levels != 0
	case "kf":
		o.upperFirst = value == "upper"
		return value == "upper" || value == "lower" || value == "false"
	case "ka":
		o.shifted = value == "shifted"
		return value == "shifted" || value == "noignore"
	case "kv":
		o.shiftsSymbols = value == "symbol"
		return value == "symbol" || value == "punct"
	case "co":
		return value == "standard" || slices.Contains(tailorings, lang+"-"+value)
	case "kb":
		o.backwards = value == "true"
	case "kc":
		o.caseLevel = value == "true"
	case "kn":
		o.numeric = value == "true"
	case "kk": // text is always normalized
	case "kr", "kh", "vt":
		return false
	default: // it is about calendars or numbers
		return true
	}
	return value == "true" || value == "false"
}
