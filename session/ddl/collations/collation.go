// Package collations runs CREATE and ALTER COLLATION.
//
// This package is part of the engine's inside and has no stable API.
package collations

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

var attributes = []string{"from", "locale", "lc_collate", "lc_ctype", "provider", "deterministic", "rules", "version"}

// Create runs CREATE COLLATION.
func Create(e *object.Env, n *pg.DefineStmt) {
	c := &catalog.Collation{Header: object.NewHeader(e, object.Qualify(n.Defnames), false, -1)}
	options := settings.Options(n.Definition)
	for name, option := range options {
		if !slices.Contains(attributes, name) {
			panic(pgerr.New(pgerr.SyntaxError, `collation attribute "%s" not recognized`, name).At(option.Location))
		}
	}
	if options["from"] != nil {
		c.Spec = copiedSpec(e, options)
	} else {
		c.Spec = givenSpec(e, options)
	}
	pgerr.Check(c.Define())
	c.Version = c.Def().Version()
	if !e.SkipIfExists(c, n.IfNotExists) {
		e.Create(c)
	}
}

func copiedSpec(e *object.Env, options map[string]*pg.DefElem) collate.Spec {
	if len(options) > 1 {
		panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").Detail("FROM cannot be specified together with any other options."))
	}
	from := options["from"].Arg
	name := slices.Concat(from.GetList().GetItems(), from.GetTypeName().GetNames())
	if name == nil {
		name = []*pg.Node{from}
	}
	original := pgerr.Must(bind.Collation(e, name, -1))
	if original == collate.Default {
		panic(pgerr.New(pgerr.InvalidObjectDefinition, `collation "default" cannot be copied`))
	}
	return original.Spec
}

func givenSpec(e *object.Env, options map[string]*pg.DefElem) collate.Spec {
	required := func(name string) string {
		if options[name] == nil {
			panic(pgerr.New(pgerr.InvalidObjectDefinition, `parameter "%s" must be specified`, name))
		}
		return settings.Argument(options[name].Arg)
	}
	spec := collate.Spec{Provider: collate.ProviderLibc}
	if options["provider"] != nil {
		spec.Provider = Provider("collation", required("provider"))
	}
	spec.Nondeterministic = options["deterministic"] != nil && !settings.IsOn(options["deterministic"])
	switch {
	case options["locale"] != nil && cmp.Or(options["lc_collate"], options["lc_ctype"]) != nil:
		panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").Detail("LOCALE cannot be specified together with LC_COLLATE or LC_CTYPE."))
	case options["rules"] != nil:
		panic(pgerr.Unsupported("a collation with RULES"))
	case spec.Provider == collate.ProviderICU:
		spec.Locale = StandardLocale(e, required("locale"))
	case spec.Provider == collate.ProviderBuiltin:
		spec.Locale = required("locale")
	case options["locale"] != nil:
		spec.Locale, spec.Ctype = required("locale"), required("locale")
	default:
		spec.Locale, spec.Ctype = required("lc_collate"), required("lc_ctype")
	}
	return spec
}

var providers = map[string]collate.Provider{
	"libc":    collate.ProviderLibc,
	"icu":     collate.ProviderICU,
	"builtin": collate.ProviderBuiltin,
}

// Provider reads a provider's name. The error calls it that of what: a collation or a locale.
func Provider(what, name string) collate.Provider {
	provider := providers[strings.ToLower(name)]
	if provider == 0 {
		panic(pgerr.New(pgerr.InvalidObjectDefinition, "unrecognized %s provider: %s", what, name))
	}
	return provider
}

// StandardLocale returns the language tag for an ICU locale, and tells the client if that is spelled otherwise.
func StandardLocale(e *object.Env, locale string) string {
	tag := pgerr.Must(collate.LanguageTag(locale))
	if tag != locale {
		e.Notice(pgerr.SuccessfulCompletion, `using standard form "%s" for ICU locale "%s"`, tag, locale)
	}
	return tag
}

// Refresh runs ALTER COLLATION ... REFRESH VERSION.
func Refresh(e *object.Env, n *pg.AlterCollationStmt) {
	def := pgerr.Must(bind.Collation(e, n.Collname, -1))
	if collate.IsBuiltin(def.OID) {
		NoteVersion(e, def.Version(), def.Version())
		return
	}
	c := e.Edit(object.Ref{Type: pg.ObjectType_OBJECT_COLLATION, Name: pg.MakeListNode(n.Collname)}, storage.ShareUpdateExclusive).(*catalog.Collation)
	c.Version = NoteVersion(e, c.Version, def.Version())
	e.Put(c)
}

// NoteVersion tells the client what a refresh does, and returns the actual version.
func NoteVersion(e *object.Env, recorded, actual string) string {
	if recorded == actual {
		e.Notice(pgerr.SuccessfulCompletion, "version has not changed")
	} else {
		e.Notice(pgerr.SuccessfulCompletion, "changing version from %s to %s", recorded, actual)
	}
	return actual
}
