package settings

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/optimizer"
)

func parseDisabledRules(d *Definition, v *Values, value string) (string, error) {
	known := optimizer.OptionalRules()
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(value), ",", " "))
	for _, name := range names {
		if !slices.Contains(known, name) {
			return "", d.invalid(name).Hint("Available values: %s.", strings.Join(known, ", "))
		}
	}
	v.DisabledRules = names
	return strings.Join(names, ", "), nil
}
