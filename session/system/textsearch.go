package system

import (
	"context"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/textsearch"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// The templates of dictionaries.
const simpleTemplate, snowballTemplate catalog.OID = 3727, 9699

func init() {
	definitionRows["pg_ts_parser"] = func(l *lister) {
		l.add(row{"oid": textsearch.ParserOID, "prsname": "default", "prsnamespace": catalog.SystemSchema})
	}
	definitionRows["pg_ts_template"] = func(l *lister) {
		l.add(row{"oid": simpleTemplate, "tmplname": "simple", "tmplnamespace": catalog.SystemSchema})
		l.add(row{"oid": snowballTemplate, "tmplname": "snowball", "tmplnamespace": catalog.SystemSchema})
	}
	definitionRows["pg_ts_config"] = func(l *lister) {
		for i, language := range tsearch.Languages {
			l.add(row{
				"oid": tsearch.Configurations.OID(i), "cfgname": language, "cfgnamespace": catalog.SystemSchema,
				"cfgowner": catalog.BootstrapRole, "cfgparser": textsearch.ParserOID,
			})
		}
	}
	definitionRows["pg_ts_dict"] = func(l *lister) {
		for i, language := range tsearch.Languages {
			oid := tsearch.Dictionaries.OID(i)
			name, _ := tsearch.Dictionaries.Name(oid)
			l.add(row{
				"oid": oid, "dictname": name, "dictnamespace": catalog.SystemSchema, "dictowner": catalog.BootstrapRole,
				"dicttemplate": pick(i == 0, simpleTemplate, snowballTemplate), "dictinitoption": orNull(when(i > 0, "language = '"+language+"'")),
			})
		}
	}
	definitionRows["pg_ts_config_map"] = func(l *lister) {
		for i := range tsearch.Languages {
			oid := tsearch.Configurations.OID(i)
			textsearch.NewConfig(context.Background(), oid).EachMapping(func(tokenKind int, dictionary int64) {
				l.add(row{"mapcfg": oid, "maptokentype": tokenKind, "mapseqno": 1, "mapdict": dictionary})
			})
		}
	}

	const visible = "Whether an object's bare name finds it."
	named := func(names *tsearch.Names) func(catalog.OID) bool {
		return func(oid catalog.OID) bool {
			_, exists := names.Language(int64(oid))
			return exists
		}
	}
	define("pg_ts_config_is_visible", visible, visibleIf(named(tsearch.Configurations)))
	define("pg_ts_dict_is_visible", visible, visibleIf(named(tsearch.Dictionaries)))
	define("pg_ts_parser_is_visible", visible, visibleIf(func(oid catalog.OID) bool { return oid == textsearch.ParserOID }))
	define("pg_ts_template_is_visible", visible, visibleIf(func(oid catalog.OID) bool { return oid == simpleTemplate || oid == snowballTemplate }))
}
