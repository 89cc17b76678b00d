package settings

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
)

//go:embed postgres.txt
var postgresSettings string

// ownCategory is PostgreSQL's for the settings that it does not define itself.
const ownCategory = "Customized Options"

// withPostgres gives gpgo's definitions PostgreSQL's categories, and adds its other settings, which have no effect.
func withPostgres(defined []*Definition) []*Definition {
	for _, d := range defined {
		d.Category = ownCategory
	}
	var category string
	for line := range strings.Lines(postgresSettings) {
		facts, isSetting := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t")
		if !isSetting {
			category = facts
			continue
		}
		d := inert(facts)
		if at := slices.IndexFunc(defined, func(own *Definition) bool { return own.Name == d.Name }); at >= 0 {
			d = defined[at]
		} else {
			defined = append(defined, d)
		}
		d.Category = category
	}
	return defined
}

// inert defines a setting by its line of postgres.txt.
func inert(facts string) (d *Definition) {
	fields := strings.Split(facts+"|||||", "|") // a line leaves out its empty last fields
	name, context, kind, initial, unit := fields[0], Context(fields[1]), fields[2], fields[3], fields[4]
	least, _ := strconv.ParseFloat(fields[5], 64)
	most, _ := strconv.ParseFloat(fields[6], 64)
	switch kind {
	case "bool":
		d = boolean(name, initial)
	case "enum":
		d = choice(name, strings.Split(fields[7], ",")...)
		d.Default = initial
	case "integer":
		d = integer(name, initial, unit, least, most)
		if spelled, err := d.parse(d, nil, initial); err == nil {
			d.Default = spelled
		}
	case "real":
		d = fraction(name, initial, least, most)
		d.Unit = unit
	default:
		d = text(name, initial)
	}
	if context != Superuser { // what has no effect needs no privilege
		d.Context = context
	}
	return d
}
