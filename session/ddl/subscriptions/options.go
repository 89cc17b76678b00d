package subscriptions

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// options are a statement's, by name.
type options map[string]*pg.DefElem

// alterable names the options that both CREATE and ALTER ... SET take.
var alterable = []string{
	"slot_name", "synchronous_commit", "binary", "streaming", "two_phase", "disable_on_error", "password_required",
	"run_as_owner", "origin", "failover", "create_tables", "history",
}

func readOptions(list []*pg.Node, known ...string) options {
	given := settings.Options(list)
	for name := range given {
		if !slices.Contains(known, name) {
			panic(pgerr.New(pgerr.SyntaxError, `unrecognized subscription parameter: "%s"`, name))
		}
	}
	return given
}

func (o options) isOn(name string, otherwise bool) bool {
	if o[name] == nil {
		return otherwise
	}
	return settings.IsOn(o[name])
}

// choice returns an option's value, which is one of some words. A boolean counts as on or off.
func (o options) choice(name, otherwise string, words ...string) string {
	if o[name] == nil {
		return otherwise
	}
	word := "on"
	if o[name].Arg != nil {
		word = strings.ToLower(settings.Argument(o[name].Arg))
	}
	if on, isBool := settings.ParseBool(word); isBool {
		word = "off"
		if on {
			word = "on"
		}
	}
	if !slices.Contains(words, word) {
		panic(pgerr.New(pgerr.InvalidParameterValue, `unrecognized %s value: "%s"`, name, word).Hint("Use one of %s.", strings.Join(words, ", ")))
	}
	return word
}

// copyNeed returns what the tables that are new to a subscription need.
func (o options) copyNeed() catalog.CopyNeed {
	if o.isOn("copy_data", true) {
		return catalog.CopyAppending
	}
	return catalog.CopyNothing
}

// exclude turns off some options that another rules out, and refuses those that are turned on.
func (o options) exclude(reason string, names ...string) {
	for _, name := range names {
		if o.isOn(name, false) {
			panic(pgerr.New(pgerr.SyntaxError, "%s and %s = true are mutually exclusive options", reason, name))
		}
		o[name] = &pg.DefElem{Defname: name, Arg: pg.MakeStrNode("false")}
	}
}

// applyTo sets the alterable ones that are given.
func (o options) applyTo(e *object.Env, s *catalog.Subscription) {
	if o["slot_name"] != nil {
		s.Slot = settings.Argument(o["slot_name"].Arg)
		if s.Slot == "none" {
			s.Slot = ""
		} else {
			checkSlotName(s.Slot)
		}
	}
	s.SynchronousCommit = o.choice("synchronous_commit", s.SynchronousCommit, "off", "on", "local", "remote_write", "remote_apply")
	s.Streaming = o.choice("streaming", s.Streaming, "off", "on", "parallel")
	s.Origin = o.choice("origin", s.Origin, "any", "none")
	s.Binary = o.isOn("binary", s.Binary)
	s.DisableOnError = o.isOn("disable_on_error", s.DisableOnError)
	s.PasswordRequired = o.isOn("password_required", s.PasswordRequired)
	s.RunAsOwner = o.isOn("run_as_owner", s.RunAsOwner)
	s.Failover = o.isOn("failover", s.Failover)
	s.CreateTables = o.isOn("create_tables", s.CreateTables)
	s.History = o.isOn("history", s.History)
	switch {
	case o.isOn("two_phase", false):
		panic(pgerr.Unsupported("two_phase in a subscription").Hint("Leave it out: a prepared transaction is applied when it commits."))
	case s.History && !s.CreateTables:
		panic(pgerr.New(pgerr.SyntaxError, "history = true needs create_tables = true").Hint("Or create the tables yourself, with a record_key."))
	}
	CheckChange(e, s)
}

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

func checkSlotName(name string) {
	if !slotName.MatchString(name) {
		panic(pgerr.New(pgerr.InvalidName, `replication slot name "%s" is not valid`, name).
			Hint("Give a slot_name of up to 63 lower case letters, numbers and underscores."))
	}
}

// CheckChange keeps other roles from a subscription that connects with the server's own authority.
func CheckChange(e *object.Env, s *catalog.Subscription) {
	if !s.PasswordRequired && !e.CurrentRole().Superuser {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "password_required=false is superuser-only").
			Hint("Subscriptions with the password_required option set to false may only be created or modified by the superuser."))
	}
}
