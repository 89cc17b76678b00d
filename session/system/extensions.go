package system

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

const plpgsqlExtension catalog.OID = 13002

// builtinExtension is the one that every database has, and that dumps leave out.
func builtinExtension() *catalog.Extension {
	x := extension.PLpgSQL
	return &catalog.Extension{
		Header:  catalog.Header{OID: plpgsqlExtension, Schema: catalog.SystemSchema, Name: x.Name, Owner: catalog.BootstrapRole, Comment: x.Comment},
		Version: x.Version,
	}
}

// schemaOfMember returns the schema of a built-in object, given the name of its extension, if any. It is zero if the database lacks that.
func schemaOfMember(scope *catalog.Scope, extension string) catalog.OID {
	if extension == "" {
		return catalog.SystemSchema
	}
	if x := scope.Extension(extension); x != nil {
		return x.Schema
	}
	return 0
}

// isMemberVisible reports whether a built-in object's bare name finds it.
func isMemberVisible(scope *catalog.Scope, extension string) bool {
	return scope.MemberName(extension, "").Schema == ""
}

// builtinTypes returns those that the database has.
func (l *lister) builtinTypes() []types.T {
	return slices.DeleteFunc(types.Builtins(), func(t types.T) bool { return schemaOfMember(l.scope, t.Extension) == 0 })
}

// memberships lists what belongs to each extension, which dumps then leave out.
func (l *lister) memberships() {
	member := func(class, oid catalog.OID, extension string) {
		if x := l.scope.Extension(extension); x != nil {
			l.depend(address{class: class, oid: oid}, address{class: extensionCatalog, oid: x.OID}, 'e')
		}
	}
	l.depend(address{class: languageCatalog, oid: plpgsqlLanguage}, address{class: extensionCatalog, oid: plpgsqlExtension}, 'e')
	if catalog.All[*catalog.Extension](l.scope.Catalog) == nil {
		return
	}
	for _, t := range types.Builtins() {
		member(typeCatalog, t.OID, t.Extension)
	}
	for _, b := range builtins().all {
		member(functionCatalog, b.OID, b.extension)
	}
	for _, o := range operators() {
		member(operatorCatalog, o.OID, o.extension)
	}
	for _, c := range operatorClasses() {
		member(operatorClassCatalog, c.oid, c.extension)
	}
}

func (l *lister) installed(name string) *catalog.Extension {
	if name == extension.PLpgSQL.Name {
		return builtinExtension()
	}
	return l.scope.Extension(name)
}

func init() {
	definitionRows["pg_extension"] = func(l *lister) {
		l.wrapperExtensions()
		for _, x := range objects[*catalog.Extension](l) {
			l.add(row{
				"oid": x.OID, "extname": x.Name, "extowner": x.Owner, "extnamespace": x.Schema,
				"extrelocatable": x.OID != plpgsqlExtension, "extversion": x.Version,
			})
		}
	}
	definitionRows["pg_available_extensions"] = func(l *lister) {
		for _, x := range extension.All() {
			r := row{"name": x.Name, "default_version": x.Version, "comment": x.Comment}
			if installed := l.installed(x.Name); installed != nil {
				r["installed_version"] = installed.Version
			}
			l.add(r)
		}
	}
	definitionRows["pg_available_extension_versions"] = func(l *lister) {
		for _, x := range extension.All() {
			l.add(row{
				"name": x.Name, "version": x.Version, "installed": l.installed(x.Name) != nil, "superuser": true, "trusted": true,
				"relocatable": x != extension.PLpgSQL, "schema": orNull(when(x == extension.PLpgSQL, catalog.SystemSchemaName)), "comment": x.Comment,
			})
		}
	}
	define("pg_available_extensions", "The extensions that are built in.",
		kernel.F1("-> name name, default_version text, comment text", func(r *kernel.Row) kernel.Set {
			var rows []types.Value
			for _, x := range extension.All() {
				rows = append(rows, r.Record(types.TextValue(x.Name), types.TextValue(x.Version), types.TextValue(x.Comment)))
			}
			return kernel.SetOf(rows)
		}, kernel.Stable))
}
