package object

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func ErrUnknownOption(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, name)
}

// WithOption sets an option in a list of name=value.
func WithOption(list []string, option *pg.DefElem) []string {
	return append(WithoutOption(list, option.Defname), option.Defname+"="+settings.Argument(option.Arg))
}

func WithoutOption(list []string, name string) []string {
	return slices.DeleteFunc(list, func(option string) bool { return strings.HasPrefix(option, name+"=") })
}

// ConnectionLimit reads CONNECTION LIMIT, and returns nil for none.
func ConnectionLimit(option *pg.DefElem) *int {
	limit, err := strconv.Atoi(settings.Argument(option.Arg))
	switch {
	case option.Arg == nil || limit == -1:
		return nil
	case err != nil || limit < 0:
		panic(pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %s", settings.Argument(option.Arg)))
	}
	return &limit
}

// ChangeSettings applies SET or RESET to what a role or a database gives new sessions.
func ChangeSettings(e *Env, list []catalog.Setting, database catalog.OID, n *pg.VariableSetStmt) []catalog.Setting {
	list = slices.DeleteFunc(list, func(s catalog.Setting) bool {
		d, err := settings.Lookup(s.Name)
		// RESET ALL leaves alone what only a superuser could have set.
		mayChange := func() bool { return err != nil || d.Allow(e.CurrentRole().Superuser) == nil }
		isNamed := n.Kind == pg.VariableSetKind_VAR_RESET_ALL || strings.EqualFold(s.Name, n.Name)
		return s.Database == database && mayChange() && isNamed
	})
	if n.Kind != pg.VariableSetKind_VAR_SET_VALUE && n.Kind != pg.VariableSetKind_VAR_SET_CURRENT {
		return list
	}
	d := pgerr.Must(settings.Lookup(n.Name))
	value := e.Settings.Get(n.Name)
	pgerr.Check(d.Allow(e.CurrentRole().Superuser))
	if n.Kind == pg.VariableSetKind_VAR_SET_VALUE {
		value = pgerr.Must(settings.Flatten(n))
	}
	pgerr.Must(e.Settings.With(d.Name, value))
	return append(list, catalog.Setting{Database: database, Name: d.Name, Value: value})
}
