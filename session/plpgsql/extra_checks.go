package plpgsql

import (
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// extraCheck is one that the settings plpgsql.extra_warnings and plpgsql.extra_errors can ask for.
type extraCheck string

const (
	shadowedVariables     extraCheck = "shadowed_variables"
	tooManyRows           extraCheck = "too_many_rows"
	strictMultiAssignment extraCheck = "strict_multi_assignment"
)

func (a *activation) isListed(c extraCheck, setting string) bool {
	checks := a.frame.Settings().Get(setting)
	return checks == "all" || strings.Contains(checks, string(c))
}

func (a *activation) isEnabled(c extraCheck) bool {
	return a.isListed(c, "plpgsql.extra_errors") || a.isListed(c, "plpgsql.extra_warnings")
}

// report raises what a check has found, or warns of it. The caller knows that it is enabled.
func (a *activation) report(c extraCheck, found *pgerr.Error) {
	if a.isListed(c, "plpgsql.extra_errors") {
		panic(found)
	}
	a.frame.Notify("WARNING", found)
}

func (a *activation) checkShadows() {
	for _, name := range a.program.Shadows {
		if a.isEnabled(shadowedVariables) {
			a.report(shadowedVariables, pgerr.New(pgerr.DuplicateAlias, `variable "%s" shadows a previously defined variable`, name))
		}
	}
}

// checkFieldCount takes a row that is about to be assigned to so many fields or variables.
func (a *activation) checkFieldCount(row typedValue, targets int) {
	if len(row.t.Fields) != targets && !row.Null && a.isEnabled(strictMultiAssignment) {
		a.report(strictMultiAssignment, pgerr.New(pgerr.DatatypeMismatch, "number of source and target fields in assignment does not match").
			Hint("Make sure the query returns the exact list of columns."))
	}
}
