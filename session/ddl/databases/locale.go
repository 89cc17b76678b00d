package databases

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/collations"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

var localeOptions = []string{"locale", "lc_collate", "lc_ctype", "builtin_locale", "icu_locale", "locale_provider"}

// localeOf returns the locale that the options of CREATE DATABASE give, or nil for the default.
func localeOf(e *object.Env, options map[string]*pg.DefElem) *catalog.Locale {
	given := func(name string) string {
		if options[name].GetArg() == nil {
			return ""
		}
		return settings.Argument(options[name].Arg)
	}
	usual := catalog.DefaultLocale
	l := &catalog.Locale{
		LibcCollate: cmp.Or(given("lc_collate"), given("locale"), usual.LibcCollate),
		LibcCtype:   cmp.Or(given("lc_ctype"), given("locale"), usual.LibcCtype),
	}
	l.Provider = collations.Provider("locale", cmp.Or(given("locale_provider"), "libc"))
	switch {
	case given("icu_locale") != "" && l.Provider != collate.ProviderICU:
		panic(pgerr.New(pgerr.InvalidObjectDefinition, "ICU locale cannot be specified unless locale provider is ICU"))
	case given("builtin_locale") != "" && l.Provider != collate.ProviderBuiltin:
		panic(pgerr.New(pgerr.InvalidObjectDefinition, "BUILTIN_LOCALE cannot be specified unless locale provider is builtin"))
	case l.Provider == collate.ProviderLibc && l.LibcCollate == usual.LibcCollate && l.LibcCtype == usual.LibcCtype:
		return nil
	case l.Provider == collate.ProviderLibc:
		l.Locale, l.Ctype = l.LibcCollate, l.LibcCtype
	case l.Provider == collate.ProviderBuiltin:
		l.Locale = cmp.Or(given("builtin_locale"), given("locale"), "C")
	case given("icu_locale") == "" && given("locale") == "":
		panic(pgerr.New(pgerr.InvalidParameterValue, "LOCALE or ICU_LOCALE must be specified"))
	default:
		l.Locale = collations.StandardLocale(e, cmp.Or(given("icu_locale"), given("locale")))
	}
	err := l.Define()
	if err != nil && l.Provider == collate.ProviderLibc {
		panic(pgerr.New(pgerr.WrongObjectType, `invalid LC_COLLATE locale name: "%s"`, l.Locale).
			Hint("If the locale name is specific to ICU, use ICU_LOCALE."))
	}
	pgerr.Check(err)
	l.Version = (&catalog.Database{Locale: l}).Collation().Version()
	return l
}

// RefreshVersion runs ALTER DATABASE ... REFRESH COLLATION VERSION.
func RefreshVersion(e *object.Env, n *pg.AlterDatabaseRefreshCollStmt) {
	database := e.Edit(object.NamedRef(pg.ObjectType_OBJECT_DATABASE, n.Dbname), storage.ShareUpdateExclusive).(*catalog.Database)
	locale := cmp.Or(database.Locale, new(catalog.Locale))
	locale.Version = collations.NoteVersion(e, locale.Version, database.Collation().Version())
	e.Put(database)
}
