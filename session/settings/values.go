// Package settings holds the configuration parameters that SET and SHOW work on.
//
// A Values never changes, so a transaction or a savepoint remembers its settings
// by keeping a pointer, and running statements read theirs without a lock.
//
// This package is part of the engine's inside and has no stable API.
package settings

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Values is one state of all settings. The fields are the parsed forms of those that have an effect.
type Values struct {
	changed map[string]string // by lower-case name

	Format     types.Format
	SearchPath []string
	Motion     string
	// DisabledRules names the optimizer's rules that are switched off.
	DisabledRules []string
	// AvoidScans has the planner take any index that serves.
	AvoidScans bool
	QueueDepth int
	// Isolation and ReadOnly are the current transaction's.
	Isolation string
	ReadOnly  bool

	StatementTimeout, LockTimeout, TransactionTimeout time.Duration
	IdleTimeout, IdleInTransactionTimeout             time.Duration

	// TempFileLimit is in bytes, or -1 for none.
	TempFileLimit int64
	// Replica is session_replication_role = replica.
	Replica bool
	// RestrictsViews refuses statements that use a view other than the system's.
	RestrictsViews bool
	// RandomByDefault distributes a table randomly if neither its statement nor a key says how.
	RandomByDefault bool

	// TracksStatements puts the session's statements into pg_stat_statements and the history.
	TracksStatements bool
	// SlowStatement is the time from which a statement is logged, unless it is negative.
	SlowStatement time.Duration

	// PlanKey differs between two states under which one text may be planned differently.
	PlanKey string
}

// Context says who may change a setting.
type Context string

// The contexts, as pg_settings shows them.
const (
	User      Context = "user"
	Superuser Context = "superuser"
	Internal  Context = "internal"
	// Postmaster and Sighup are of settings that PostgreSQL reads from its file, at start-up or at any time.
	Postmaster Context = "postmaster"
	Sighup     Context = "sighup"
)

// Definition describes a setting.
type Definition struct {
	Name, Default, Doc string
	Category           string
	Type, Unit         string
	// Min and Max bound a number.
	Min, Max string
	Choices  []string
	Context  Context
	// Reported settings are sent to the client whenever they change.
	Reported bool
	// List settings take several values, which QuotedList ones quote as names.
	List, QuotedList bool

	affectsPlans bool
	// parse returns a value in the form that SHOW prints, and notes it in v.
	parse func(d *Definition, v *Values, text string) (string, error)
}

// Description says what a setting does.
func (d *Definition) Description() string {
	if d.Context == Internal {
		return cmp.Or(d.Doc, "Describes the server.")
	}
	return cmp.Or(d.Doc, "Has no effect.")
}

// Allow refuses to let a setting be changed by those who may not.
func (d *Definition) Allow(superuser bool) error {
	switch {
	case d.Context == Internal:
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, d.Name)
	case d.Context == Postmaster:
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed without restarting the server`, d.Name)
	case d.Context == Sighup:
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed now`, d.Name)
	case d.Context != User && d.Context != Superuser:
		return pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be set after connection start`, d.Name)
	case d.Context == Superuser && !superuser:
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to set parameter "%s"`, d.Name)
	}
	return nil
}

// Defaults returns the settings of a session that has changed none.
var Defaults = sync.OnceValue(func() *Values {
	v := &Values{changed: map[string]string{}, Format: *types.DefaultFormat()}
	for _, d := range definitions {
		if _, err := d.parse(d, v, d.Default); err != nil {
			panic(err)
		}
	}
	return v
})

var byName = sync.OnceValue(func() map[string]*Definition {
	m := map[string]*Definition{}
	for _, d := range definitions {
		m[strings.ToLower(d.Name)] = d
	}
	return m
})

// All returns the known settings, ordered by name.
func All() []*Definition {
	known := byName()
	var all []*Definition
	for _, name := range slices.Sorted(maps.Keys(known)) {
		all = append(all, known[name])
	}
	return all
}

// Reported returns the settings that clients are told of.
var Reported = sync.OnceValue(func() []*Definition {
	return slices.DeleteFunc(All(), func(d *Definition) bool { return !d.Reported })
})

// tuningPrefixes start the names of Greenplum's many settings. Those without a definition only tune it, and are ignored.
var tuningPrefixes = []string{"gp_", "optimizer"}

var customName = regexp.MustCompile(`^[\pL_][\pL\d_$]*(\.[\pL_][\pL\d_$]*)*$`)

// Lookup finds a setting. A name with a dot is the user's own, and needs no definition.
func Lookup(name string) (*Definition, error) {
	name = strings.ToLower(name)
	if d := byName()[name]; d != nil {
		return d, nil
	}
	custom := strings.Contains(name, ".") && !strings.HasPrefix(name, "gpgo.")
	if custom || slices.ContainsFunc(tuningPrefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
		if !customName.MatchString(name) {
			return nil, pgerr.New(pgerr.InvalidName, `invalid configuration parameter name "%s"`, name).
				Detail("Custom parameter names must be two or more simple identifiers separated by dots.")
		}
		return text(name, ""), nil
	}
	return nil, unrecognized(name)
}

func unrecognized(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

// Show returns a setting's value.
func (v *Values) Show(name string) (string, error) {
	name = strings.ToLower(name)
	if value, ok := v.changed[name]; ok {
		return value, nil
	}
	if d := byName()[name]; d != nil {
		return d.Default, nil
	}
	return "", unrecognized(name)
}

// Get returns the value of a setting, or "" if it has none.
func (v *Values) Get(name string) string {
	value, _ := v.Show(name)
	return value
}

// Shows reports whether client_min_messages lets a message of the given severity through.
func (v *Values) Shows(severity string) bool {
	level := func(name string) int { return slices.Index(MessageLevels, strings.ToLower(name)) }
	return severity == "INFO" || level(severity) >= level(v.Get("client_min_messages"))
}

// Number returns a numeric setting in its definition's unit, as pg_settings shows it.
func (v *Values) Number(d *Definition) string {
	if n, ok := scaled(v.Get(d.Name), d.Unit); ok && d.Unit != "" {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return v.Get(d.Name)
}

// With returns the state in which one setting has another value. It does not ask who may change it.
func (v *Values) With(name, value string) (*Values, error) {
	d, err := Lookup(name)
	if err != nil {
		return nil, err
	}
	name = strings.ToLower(name)
	if current, err := v.Show(name); err == nil && current == value {
		return v, nil
	}
	next := *v
	if value, err = d.parse(d, &next, value); err != nil {
		return nil, err
	}
	next.changed = maps.Clone(v.changed)
	next.changed[name] = value
	if d.affectsPlans {
		next.PlanKey = ""
		for _, d := range definitions {
			if d.affectsPlans {
				next.PlanKey += next.Get(d.Name) + "\x00"
			}
		}
	}
	return &next, nil
}

// Changed returns the names of the settings that have been set.
func (v *Values) Changed() []string { return slices.Sorted(maps.Keys(v.changed)) }
