package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// ResourceStatement is Greenplum's CREATE, ALTER or DROP of a RESOURCE QUEUE or GROUP.
type ResourceStatement struct {
	// Verb is create, alter or drop.
	Verb    string
	IsGroup bool
	Name    string
	Options []ResourceOption
}

// ResourceOption sets a limit or, in WITHOUT, resets it.
type ResourceOption struct {
	Name, Value string
	Reset       bool
}

// RoleResources are the RESOURCE clauses of CREATE and ALTER ROLE. Each is empty if it is absent, and may be "none".
type RoleResources struct{ Queue, Group string }

// liftResourceStatement takes out a whole statement, or returns nil if it is of another kind.
func (l *lifter) liftResourceStatement() *ResourceStatement {
	verb := l.word(0)
	isGroup := l.is(1, "resource", "group")
	if !slices.Contains([]string{"create", "alter", "drop"}, verb) || !isGroup && !l.is(1, "resource", "queue") {
		return nil
	}
	s := &ResourceStatement{Verb: verb, IsGroup: isGroup, Name: l.identifier(3)}
	end := 4
	for end < len(l.tokens) && !l.is(end, ";") {
		if verb == "drop" {
			panic(l.syntaxError(end))
		}
		end = l.resourceClause(s, end)
	}
	l.replace(0, end, "checkpoint") // only to hold the statement's place
	return s
}

// resourceClause reads one clause, and returns the token after it.
func (l *lifter) resourceClause(s *ResourceStatement, at int) (end int) {
	var option ResourceOption
	switch {
	case l.is(at, "with", "("), s.Verb == "alter" && !s.IsGroup && l.is(at, "without", "("):
		return l.resourceOptions(s, at)
	case s.IsGroup && s.Verb == "alter" && l.is(at, "set"):
		option.Name = l.word(at + 1)
		option.Value, end = l.optionValue(at + 2)
	case s.IsGroup:
		panic(l.syntaxError(at))
	case l.is(at, "active", "threshold"):
		option.Name = "active_statements"
		option.Value, end = l.optionValue(at + 2)
	case l.is(at, "cost", "threshold"):
		option.Name = "max_cost"
		option.Value, end = l.optionValue(at + 2)
	case l.is(at, "ignore", "threshold"):
		option.Name = "min_cost"
		option.Value, end = l.optionValue(at + 2)
	case l.is(at, "overcommit"):
		option = ResourceOption{Name: "cost_overcommit", Value: "true"}
		end = at + 1
	case l.is(at, "noovercommit"):
		option = ResourceOption{Name: "cost_overcommit", Value: "false"}
		end = at + 1
	default:
		panic(l.syntaxError(at))
	}
	s.Options = append(s.Options, option)
	return end
}

// resourceOptions reads WITH (name = value, …) or WITHOUT (name, …), and returns the token after it.
func (l *lifter) resourceOptions(s *ResourceStatement, at int) (end int) {
	reset := l.is(at, "without")
	for i := at + 2; ; i++ {
		option := ResourceOption{Name: l.identifier(i), Reset: reset}
		i++
		if !reset {
			if !l.is(i, "=") {
				panic(l.syntaxError(i))
			}
			option.Value, i = l.optionValue(i + 1)
		}
		s.Options = append(s.Options, option)
		if l.is(i, ")") {
			return i + 1
		}
		if !l.is(i, ",") {
			panic(l.syntaxError(i))
		}
	}
}

// optionValue reads a signed number, a word or a plain string, and returns the token after it.
func (l *lifter) optionValue(at int) (value string, end int) {
	sign := ""
	if l.is(at, "-") {
		sign = "-"
		at++
	}
	if at >= len(l.tokens) {
		panic(l.syntaxError(at))
	}
	switch t := l.tokens[at]; {
	case t.Token == pg.Token_SCONST:
		return sign + strings.Trim(l.text(at), "'"), at + 1
	case t.Token == pg.Token_ICONST, t.Token == pg.Token_FCONST, t.Token == pg.Token_IDENT, t.KeywordKind != pg.KeywordKind_NO_KEYWORD:
		return sign + l.word(at), at + 1
	}
	panic(l.syntaxError(at))
}

// liftRoleResources takes the RESOURCE clauses out of CREATE or ALTER ROLE.
func (l *lifter) liftRoleResources() (lifted RoleResources) {
	if !l.hasRoleOptions() {
		return lifted
	}
	for i := 3; i < len(l.tokens); i++ {
		switch {
		case lifted.Queue == "" && l.is(i, "resource", "queue"):
			lifted.Queue = l.identifier(i + 2)
			l.replace(i, i+3, "")
		case lifted.Group == "" && l.is(i, "resource", "group"):
			lifted.Group = l.identifier(i + 2)
			l.replace(i, i+3, "")
		}
	}
	return lifted
}

func (l *lifter) hasRoleOptions() bool {
	isRole := l.is(1, "role") || l.is(1, "user") || l.is(1, "group")
	return isRole && (l.is(0, "create") || l.is(0, "alter")) && !l.is(3, "set") && !l.is(3, "rename")
}

// liftExternalTableRights takes [NO]CREATEEXTTABLE [(…)] out of CREATE or ALTER ROLE, and reports whether any of them grants.
func (l *lifter) liftExternalTableRights() (grants bool) {
	if !l.hasRoleOptions() {
		return false
	}
	for i := 3; i < len(l.tokens); i++ {
		if l.is(i, "deny") && (l.is(i+1, "day") || l.is(i+1, "between")) {
			panic(pgerr.Unsupported("DENY in a role's options").At(l.tokens[i].Start))
		}
		if !l.is(i, "createexttable") && !l.is(i, "nocreateexttable") {
			continue
		}
		grants = grants || l.is(i, "createexttable")
		r := l.readerAt(i + 1)
		if l.is(r.next, "(") {
			r.skipThroughBracketed()
		}
		l.replace(i, r.next, "")
	}
	return grants
}
