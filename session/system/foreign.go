package system

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/charset"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/storage/errlog"
)

const wrapperCatalog catalog.OID = 2328

func init() {
	definitionRows["pg_foreign_data_wrapper"] = func(l *lister) {
		for _, w := range l.wrappers() {
			l.add(row{"oid": w.OID, "fdwname": w.Name, "fdwowner": catalog.BootstrapRole})
		}
	}
	definitionRows["pg_foreign_server"] = func(l *lister) {
		for _, s := range l.servers() {
			l.add(row{"oid": s.OID, "srvname": s.Name, "srvowner": s.Owner, "srvfdw": s.Wrapper, "srvacl": l.acl(s.Grants), "srvoptions": optionList(s.Options)})
		}
	}
	definitionRows["pg_foreign_table"] = func(l *lister) {
		for _, t := range l.foreignTables() {
			l.add(row{"ftrelid": t.OID, "ftserver": t.Foreign.Server, "ftoptions": optionList(t.Foreign.Options)})
		}
	}
	definitionRows["pg_user_mapping"] = func(l *lister) {
		for _, s := range l.servers() {
			for _, m := range s.Mappings {
				l.add(row{"oid": m.OID, "umuser": m.Role, "umserver": s.OID, "umoptions": optionList(m.Options)})
			}
		}
	}
	liveRows["pg_user_mappings"] = (*lister).userMappings
	definitionRows["pg_exttable"] = (*lister).externalTables

	define("gp_read_error_log", "The rows that LOG ERRORS has set aside for a table.", kernel.F2(
		"text -> cmdtime timestamptz, relname text, filename text, linenum int4, bytenum int4, errmsg text, rawdata text, rawbytes bytea",
		readErrorLog, kernel.Volatile))
	define("gp_truncate_error_log", "Empties a table's error log.", kernel.F2("text -> bool", func(r *kernel.Row, name string) bool {
		pgerr.Check(envOf(r.Call).Guard().TruncateErrorLog(tableNamed(r, name)))
		return true
	}, kernel.Volatile))
}

func optionList(options catalog.Options) (list []string) {
	for _, o := range options {
		list = append(list, o.Name+"="+o.Value)
	}
	return list
}

func (l *lister) foreignTables() []*catalog.Table {
	return slices.DeleteFunc(objects[*catalog.Table](l), func(t *catalog.Table) bool { return t.TableKind != catalog.ForeignTable })
}

// servers lists the built-in one only if a table is on it.
func (l *lister) servers() []*catalog.Server {
	servers := objects[*catalog.Server](l)
	if slices.ContainsFunc(l.foreignTables(), func(t *catalog.Table) bool { return t.IsExternal() }) {
		return append(servers, catalog.ExternalServer)
	}
	return servers
}

// wrappers lists those that have a server or an extension.
func (l *lister) wrappers() []catalog.Wrapper {
	servers := l.servers()
	return slices.DeleteFunc(slices.Clone(catalog.Wrappers), func(w catalog.Wrapper) bool {
		return l.scope.Extension(w.Name) == nil && !slices.ContainsFunc(servers, func(s *catalog.Server) bool { return s.Wrapper == w.OID })
	})
}

// wrapperExtensions lists an extension, of the wrapper's OID, for each wrapper that has none.
// Dumps then take the wrapper and its built-in server for built in.
func (l *lister) wrapperExtensions() {
	for _, w := range l.wrappers() {
		if l.scope.Extension(w.Name) == nil {
			l.add(row{"oid": w.OID, "extname": w.Name, "extowner": catalog.BootstrapRole, "extnamespace": catalog.SystemSchema, "extversion": "1.0"})
		}
	}
}

func (l *lister) wrapperDependencies() {
	for _, w := range l.wrappers() {
		extension := address{class: extensionCatalog, oid: w.OID}
		if created := l.scope.Extension(w.Name); created != nil {
			extension.oid = created.OID
		}
		l.depend(address{class: wrapperCatalog, oid: w.OID}, extension, 'e')
		if w == catalog.ExternalWrapper {
			l.depend(address{class: serverCatalog, oid: catalog.ExternalServer.OID}, extension, 'e')
		}
	}
}

// userMappings shows the options as PostgreSQL does: to a superuser, to the mapped
// role if it may use the server, and those for PUBLIC to the server's owner.
func (l *lister) userMappings() {
	c, reader := l.scope.Catalog, l.Role()
	for _, s := range l.servers() {
		owns := c.ActsAs(reader, s.Owner)
		mayUse := owns || c.Require(reader, s, catalog.PrivUsage, nil) == nil
		for _, m := range s.Mappings {
			r := row{"umid": m.OID, "srvid": s.OID, "srvname": s.Name, "umuser": m.Role, "usename": "public"}
			if m.Role != catalog.Public {
				r["usename"] = l.nameOf(m.Role)
			}
			if c.IsSuperuser(reader) || m.Role == reader && mayUse || m.Role == catalog.Public && owns {
				r["umoptions"] = optionList(m.Options)
			}
			l.add(r)
		}
	}
}

func (l *lister) externalTables() {
	for _, t := range l.foreignTables() {
		if !t.IsExternal() {
			continue
		}
		options := t.Foreign.Options
		x := pgerr.Must(copyopt.ParseExternal(options))
		r := row{
			"reloid": t.OID, "urilocation": x.Locations, "execlocation": []string{"ALL_SEGMENTS"}, "options": []string{},
			"fmttype": pick(x.Format != "", 'b', pick(x.Copy.IsCSV(), 'c', 't')), "fmtopts": formatOptions(x, options),
			"encoding": charset.Number(cmp.Or(options.Get("encoding"), "UTF8")), "writable": x.Writable,
		}
		if limit := x.Limit; limit != nil {
			r["rejectlimit"] = limit.Count
			r["rejectlimittype"] = pick(limit.Percent, 'p', 'r')
			r["logerrors"] = limit.LogErrors
		}
		l.add(r)
	}
}

// formatOptions returns what would follow FORMAT, with the defaults that Greenplum spells out.
func formatOptions(x *copyopt.External, given catalog.Options) string {
	if x.Format != "" {
		return ""
	}
	o := x.Copy
	quoted := func(name string, fallback byte) string {
		return name + " " + parse.QuoteLiteral(cmp.Or(given.Get(name), string(rune(fallback))))
	}
	listed := func(words, name string) string { return when(given.Index(name) >= 0, words+" "+given.Get(name)) }
	parts := []string{
		quoted("delimiter", o.Delimiter),
		"null " + parse.QuoteLiteral(o.Null),
		quoted("escape", pick(o.IsCSV(), o.Escape, '\\')),
		when(o.IsCSV(), quoted("quote", o.Quote)),
		when(o.Header, "header"),
		when(o.FillMissing, "fill missing fields"),
		listed("force not null", "force_not_null"),
		listed("force quote", "force_quote"),
		when(x.Newline > 0, quoted("newline", 0)),
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func tableNamed(r *kernel.Row, name string) *catalog.Table {
	env := envOf(r.Call)
	table := env.Scope().Catalog.Table(pgerr.Must(Names{env}.LookupObject(types.Regclass.OID, name)))
	if table == nil {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a table`, name))
	}
	return table
}

func readErrorLog(r *kernel.Row, name string) kernel.Set {
	table, guard := tableNamed(r, name), envOf(r.Call).Guard()
	var records []errlog.Record
	var offset int64
	return kernel.Stream(func() (_ types.Value, ok bool) {
		if len(records) == 0 {
			var err error
			records, offset, err = guard.ReadErrorLog(table, offset)
			pgerr.Check(err)
		}
		if len(records) == 0 {
			return types.Null, false
		}
		record := records[0]
		records = records[1:]
		asText, asBytes := types.Value{Bytes: record.Row}, types.Null
		if types.CheckUTF8(record.Row) != nil {
			asText, asBytes = asBytes, asText
		}
		return r.Record(types.IntValue(datetime.FromTime(record.Statement)), types.TextValue(table.Name), types.TextValue(record.File),
			types.IntValue(min(record.Line, math.MaxInt32)), types.Null, types.TextValue(record.Message), asText, asBytes), true
	})
}
