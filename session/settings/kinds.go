package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (d *Definition) invalid(value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, d.Name, value)
}

func text(name, initial string) *Definition {
	return &Definition{Name: name, Default: initial, Type: "string", Context: User,
		parse: func(_ *Definition, _ *Values, value string) (string, error) { return value, nil }}
}

// ParseBool reads a boolean option as PostgreSQL does.
func ParseBool(value string) (on, ok bool) {
	v, err := types.Bool.Parse(nil, []byte(value), nil)
	return v.IsTrue(), err == nil
}

func boolean(name, initial string) *Definition {
	return &Definition{Name: name, Default: initial, Type: "bool", Context: User,
		parse: func(d *Definition, _ *Values, value string) (string, error) {
			switch on, ok := ParseBool(value); {
			case !ok:
				return "", pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" requires a Boolean value`, d.Name)
			case on:
				return "on", nil
			}
			return "off", nil
		}}
}

// choice takes one of the listed values, of which the first is the default.
func choice(name string, choices ...string) *Definition {
	return &Definition{Name: name, Default: choices[0], Type: "enum", Choices: choices, Context: User,
		parse: func(d *Definition, v *Values, value string) (string, error) {
			lower := strings.ToLower(value)
			if spelled, err := boolean(name, "").parse(d, v, value); err == nil && slices.Contains(choices, spelled) {
				lower = spelled
			}
			at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, lower) })
			if at < 0 {
				return "", d.invalid(value).Hint("Available values: %s.", strings.Join(choices, ", "))
			}
			return choices[at], nil
		}}
}

type unit struct {
	name string
	size float64
}

// The units of time and of memory, largest first.
var (
	timeUnits   = []unit{{"d", 86_400_000}, {"h", 3_600_000}, {"min", 60_000}, {"s", 1000}, {"ms", 1}, {"us", 0.001}}
	memoryUnits = []unit{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}}
)

// units lists the multiples of each base unit.
var units = map[string][]unit{
	"ms": timeUnits, "s": per(timeUnits, 1000), "min": per(timeUnits, 60_000),
	"B": memoryUnits, "kB": per(memoryUnits, 1<<10), "8kB": per(memoryUnits, 8<<10), "MB": per(memoryUnits, 1<<20),
}

func per(all []unit, base float64) []unit {
	return sliceutil.Map(all, func(u unit) unit { return unit{u.name, u.size / base} })
}

// scaled reads a number with an optional unit as a multiple of base.
func scaled(value, base string) (float64, bool) {
	value, size := strings.TrimSpace(value), 1.0
	digits := strings.TrimRight(value, " abcdefghijklmnopqrstuvwxyzBGMT")
	if suffix := strings.TrimSpace(value[len(digits):]); suffix != "" {
		at := slices.IndexFunc(units[base], func(u unit) bool { return u.name == suffix })
		if at < 0 {
			return 0, false
		}
		size = units[base][at].size
	}
	n, err := strconv.ParseFloat(digits, 64)
	return n * size, err == nil && !math.IsNaN(n)
}

// ParseKilobytes reads a size that is in kB unless it has a unit, and returns its bytes.
func ParseKilobytes(value string) (bytes int64, ok bool) {
	n, ok := scaled(value, "kB")
	return int64(n) << 10, ok && math.Abs(n) < 1<<50
}

func integer(name, initial, base string, least, most float64) *Definition {
	return &Definition{Name: name, Default: initial, Type: "integer", Unit: base, Context: User,
		Min: strconv.Itoa(int(least)), Max: strconv.Itoa(int(most)),
		parse: func(d *Definition, _ *Values, value string) (string, error) {
			n, ok := scaled(value, base)
			n = math.RoundToEven(n)
			if !ok || math.Abs(n) > math.MaxInt32 {
				return "", d.invalid(value)
			}
			if n < least || n > most {
				suffix := strings.TrimRight(" "+base, " ")
				return "", pgerr.New(pgerr.InvalidParameterValue, `%.0f%s is outside the valid range for parameter "%s" (%.0f%s .. %.0f%s)`,
					n, suffix, d.Name, least, suffix, most, suffix)
			}
			for _, u := range units[base] {
				if n > 0 && math.Mod(n, u.size) == 0 {
					return fmt.Sprintf("%.0f%s", n/u.size, u.name), nil
				}
			}
			return strconv.Itoa(int(n)), nil
		}}
}

func count(name, initial string) *Definition { return integer(name, initial, "", -1, math.MaxInt32) }

func fraction(name, initial string, least, most float64) *Definition {
	spell := func(n float64) string { return strconv.FormatFloat(n, 'g', 6, 64) }
	return &Definition{Name: name, Default: initial, Type: "real", Context: User, Min: spell(least), Max: spell(most),
		parse: func(d *Definition, _ *Values, value string) (string, error) {
			n, ok := scaled(value, d.Unit)
			if !ok {
				return "", d.invalid(value)
			}
			if n < least || n > most {
				return "", pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`, spell(n), d.Name, d.Min, d.Max)
			}
			return spell(n), nil
		}}
}

func timeout(name string, field func(*Values) *time.Duration) *Definition {
	off := 0
	if name == LogSlow {
		off = -1
	}
	return integer(name, strconv.Itoa(off), "ms", float64(off), math.MaxInt32).then(func(v *Values, value string) {
		ms, _ := scaled(value, "ms")
		*field(v) = time.Duration(ms) * time.Millisecond
	})
}

// noLimit is a limit of Greenplum's, in kilobytes, that can only be off.
func noLimit(name string) *Definition { return integer(name, "0", "kB", 0, math.MaxInt32).only() }

// IsCLocale reports whether a locale sorts and formats as C does.
func IsCLocale(name string) bool {
	return slices.Contains([]string{"C", "POSIX", "C.UTF-8", "C.UTF8", "C.utf-8", "C.utf8"}, name)
}

// locale takes the C locale, and those with one of the given languages, or languages and countries.
func locale(name string, alike ...string) *Definition {
	return text(name, "C").check(func(_ *Definition, _ *Values, value string) (string, error) {
		country, _, _ := strings.Cut(value, ".")
		language, _, _ := strings.Cut(country, "_")
		if value != "" && !IsCLocale(value) && !slices.Contains(alike, country) && !slices.Contains(alike, language) {
			return "", pgerr.Unsupported("%s = %s", name, value).Hint("Use the C locale.")
		}
		return value, nil
	})
}

// fixed describes the server. Its type is the one that its value is spelled in.
func fixed(name, value string) *Definition {
	d := text(name, value).internal()
	if _, err := strconv.Atoi(value); err == nil {
		d.Type = "integer"
	} else if value == "on" || value == "off" {
		d.Type = "bool"
	}
	return d
}

// check adds a step that may refuse the value, or spell it anew.
func (d *Definition) check(step func(d *Definition, v *Values, value string) (string, error)) *Definition {
	first := d.parse
	d.parse = func(d *Definition, v *Values, value string) (string, error) {
		value, err := first(d, v, value)
		if err != nil {
			return "", err
		}
		return step(d, v, value)
	}
	return d
}

// then gives the setting its effect.
func (d *Definition) then(apply func(v *Values, value string)) *Definition {
	return d.check(func(_ *Definition, v *Values, value string) (string, error) { apply(v, value); return value, nil })
}

// only refuses every value but the default and those that mean the same here, as another would change what statements mean.
func (d *Definition) only(alike ...string) *Definition {
	return d.check(func(d *Definition, _ *Values, value string) (string, error) {
		if value != d.Default && !slices.Contains(alike, value) {
			return "", pgerr.Unsupported("%s = %s", d.Name, value)
		}
		return value, nil
	})
}

func (d *Definition) doc(doc string) *Definition { d.Doc = doc; return d }
func (d *Definition) internal() *Definition      { d.Context = Internal; return d }
func (d *Definition) forSuperusers() *Definition { d.Context = Superuser; return d }
func (d *Definition) reported() *Definition      { d.Reported = true; return d }
func (d *Definition) planned() *Definition       { d.affectsPlans = true; return d }
func (d *Definition) list(quoted bool) *Definition {
	d.List, d.QuotedList = true, quoted
	return d
}
