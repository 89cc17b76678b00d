package system

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/charset"
)

func init() {
	definitionRows["pg_collation"] = func(l *lister) {
		for _, c := range collate.Builtins() {
			l.addCollation(catalog.Header{OID: catalog.OID(c.OID), Name: c.Name, Schema: catalog.SystemSchema, Owner: catalog.BootstrapRole}, c.Spec, c.Version)
		}
		for _, c := range objects[*catalog.Collation](l) {
			l.addCollation(c.Header, c.Spec, c.Version)
		}
	}
	define("pg_collation_is_visible", "Whether a collation's bare name finds it.", kernel.F2("oid -> bool", isCollationVisible, kernel.Stable))
	define("pg_collation_actual_version", "The version of a collation's order in this release.",
		kernel.F2("oid -> text", func(r *kernel.Row, oid int64) maybeText {
			scope := envOf(r.Call).Scope()
			c := scope.Catalog.Collation(catalog.OID(oid))
			version := pick(c == collate.Default, scope.Database.Collation(), c).Version()
			return kernel.If(version, version != "")
		}, kernel.Stable))
	define("pg_database_collation_actual_version", "The same for a database's default collation.",
		about("oid -> text", func(_ *kernel.Row, _ Env, d *catalog.Database) maybeText {
			version := d.Collation().Version()
			return kernel.If(version, version != "")
		}))
}

func (l *lister) addCollation(h catalog.Header, spec collate.Spec, version string) {
	r := row{
		"oid": h.OID, "collname": h.Name, "collnamespace": h.Schema, "collowner": h.Owner, "collprovider": spec.Provider,
		"collisdeterministic": !spec.Nondeterministic, "collencoding": -1, "collversion": orNull(version),
	}
	switch spec.Provider {
	case collate.ProviderLibc:
		r["collcollate"], r["collctype"] = spec.Locale, spec.Ctype
		if h.Name != "C" && h.Name != "POSIX" {
			r["collencoding"] = charset.UTF8
		}
	case collate.ProviderBuiltin:
		r["colllocale"], r["collencoding"] = spec.Locale, charset.UTF8
	case collate.ProviderICU:
		r["colllocale"] = spec.Locale
	}
	l.add(r)
}

// describeLocale adds a database's locale to its row of pg_database.
func describeLocale(r row, l *catalog.Locale) {
	l = cmp.Or(l, catalog.DefaultLocale)
	r["datlocprovider"] = l.Provider
	r["datcollate"] = l.LibcCollate
	r["datctype"] = l.LibcCtype
	r["datcollversion"] = orNull(l.Version)
	r["datlocale"] = orNull(when(l.Provider != collate.ProviderLibc, l.Locale))
	r["daticulocale"] = orNull(when(l.Provider == collate.ProviderICU, l.Locale))
}

func isCollationVisible(r *kernel.Row, oid int64) kernel.Maybe[bool] {
	scope := envOf(r.Call).Scope()
	if c := catalog.Get[*catalog.Collation](scope.Catalog, catalog.OID(oid)); c != nil {
		return kernel.If(scope.Visible(c) && collate.ByName(c.Name) == nil, true)
	}
	return kernel.If(true, collate.ByOID(uint32(oid)) != nil)
}

// collationOf returns pg_attribute.attcollation or pg_type.typcollation.
func collationOf(t types.T) catalog.OID {
	if !t.IsCollatable() && !t.Is(types.NodeTree) {
		return 0
	}
	return catalog.OID(t.Collation(collate.Default).OID)
}

// collateClause returns the COLLATE of an index's key, after a space, unless the key's type has that collation anyway.
func collateClause(scope *catalog.Scope, key catalog.IndexKey, t types.T) string {
	if key.Collation == 0 || key.Collation == collationOf(t) {
		return ""
	}
	return " COLLATE " + bind.CollationName(scope, scope.Catalog.Collation(key.Collation))
}
