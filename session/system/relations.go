package system

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// heapMethod is PostgreSQL's OID for an access method that gpgo has only in name.
const heapMethod catalog.OID = 2

// pageSize is PostgreSQL's, in which the catalogs count a relation's size.
const pageSize = 8192

// firstListedViewOID starts the entries of catalogs.txt that are views in PostgreSQL.
const firstListedViewOID catalog.OID = 12000

// sharedCatalogs have the same rows in every database.
var sharedCatalogs = strings.Fields(`pg_auth_members pg_authid pg_database pg_db_role_setting pg_parameter_acl pg_shdepend pg_shdescription
	pg_shseclabel pg_subscription pg_tablespace`)

var indexMethods = map[string]catalog.OID{"btree": 403, "hash": 405, "brin": 3580, "gin": 2742, "gist": 783, "spgist": 4000, "bitmap": 7013}

func init() {
	definitionRows["pg_class"] = (*lister).classes
	definitionRows["pg_attribute"] = (*lister).attributes

	definitionRows["pg_attrdef"] = func(l *lister) {
		l.eachDefault(func(oid catalog.OID, table *catalog.Table, c *catalog.Column) {
			l.add(row{"oid": oid, "adrelid": table.OID, "adnum": c.ID, "adbin": nodeTree(table.OID, int(c.ID))})
		})
	}
	definitionRows["pg_sequence"] = func(l *lister) {
		for _, s := range objects[*catalog.Sequence](l) {
			l.add(row{
				"seqrelid": s.OID, "seqtypid": s.Type.OID, "seqstart": s.Start, "seqincrement": s.Increment,
				"seqmax": s.Max, "seqmin": s.Min, "seqcache": s.Cache, "seqcycle": s.Cycle,
			})
		}
	}
	definitionRows["pg_rewrite"] = func(l *lister) {
		for _, o := range objects[catalog.Object](l) {
			if oid := o.Head().OID; catalog.QueryOf(o) != nil {
				l.add(row{"oid": oid, "rulename": "_RETURN", "ev_class": oid, "ev_type": '1', "ev_enabled": 'O', "is_instead": true, "ev_qual": "<>", "ev_action": "<>"})
			}
		}
	}
	definitionRows["pg_am"] = func(l *lister) {
		for _, name := range slices.Sorted(maps.Keys(tableMethods)) {
			l.add(row{"oid": tableMethods[name].oid, "amname": name, "amtype": 't'})
		}
		for _, name := range slices.Sorted(maps.Keys(indexMethods)) {
			l.add(row{"oid": indexMethods[name], "amname": name, "amtype": 'i'})
		}
	}
}

// relationKind returns pg_class.relkind, or zero for an object that is no relation.
func relationKind(o catalog.Object) rune {
	switch o := o.(type) {
	case *catalog.Table:
		return pick(o.IsMaterializedView(), 'm', pick(o.TableKind == catalog.ForeignTable, 'f', pick(o.IsPartitioned(), 'p', 'r')))
	case *catalog.View:
		return pick(o.Query == nil && o.OID < firstListedViewOID, 'r', 'v')
	case *catalog.Index:
		return 'i'
	case *catalog.Sequence:
		return 'S'
	case *catalog.Type:
		return pick(o.Class == types.ClassComposite, 'c', 0)
	}
	return 0
}

func (l *lister) classes() {
	for _, o := range objects[catalog.Object](l) {
		h, kind := o.Head(), relationKind(o)
		if kind == 0 {
			continue
		}
		temporary := strings.HasPrefix(l.scope.FullName(o).Schema, catalog.TempSchemaAlias)
		r := row{
			"oid": h.OID, "relname": h.Name, "relnamespace": h.Schema, "relowner": h.Owner, "relkind": kind, "relnatts": len(catalog.ColumnsOf(o)),
			"relpersistence": pick(temporary, 't', 'p'), "relispopulated": true, "relreplident": 'n', "relhasrules": catalog.QueryOf(o) != nil, "reltuples": -1,
		}
		r["relstorage"] = storageKind(o)
		if _, ok := catalog.TypeOf(o); ok {
			r["reltype"] = h.OID
		}
		r["relhastriggers"] = len(catalog.TriggersOf(l.scope.Catalog, h.OID)) > 0
		if kind != 'c' {
			r["relacl"] = l.acl(h.Grants)
		}
		if h.Schema == catalog.SystemSchema && slices.Contains(sharedCatalogs, h.Name) {
			r["relisshared"], r["reltablespace"] = true, globalTablespace
		}
		switch o := o.(type) {
		case *catalog.Table:
			r["relrowsecurity"], r["relforcerowsecurity"] = o.RowSecurity, o.ForcesRowSecurity
			if r["relnatts"] = o.LastColumn; o.TableKind != catalog.ForeignTable {
				l.describeTable(r, o)
			}
			l.describePartition(r, o)
		case *catalog.Index:
			r["relam"], r["relnatts"] = indexMethods[cmp.Or(o.Method, "btree")], len(o.Keys)+len(o.Include)
			r["reloptions"] = pick(len(o.Options) > 0, o.Options, nil)
			l.describePartition(r, o)
			if l.scope.Catalog.Table(o.Table).Unlogged {
				r["relpersistence"] = 'u'
			}
		case *catalog.Sequence:
			r["relfilenode"], r["reltuples"] = o.Storage, 1
			if o.Unlogged {
				r["relpersistence"] = 'u'
			}
		case *catalog.View:
			r["reloptions"] = slices.Concat(pick(o.Barrier, []string{"security_barrier=true"}, nil), pick(o.Invoker, []string{"security_invoker=true"}, nil), pick(o.CheckOption != "", []string{"check_option=" + o.CheckOption}, nil))
		}
		l.add(r)
	}
}

func (l *lister) describeTable(r row, t *catalog.Table) {
	checks := 0
	for _, dependent := range catalog.Dependents[catalog.Object](l.scope.Catalog, t.OID) {
		switch d := dependent.(type) {
		case *catalog.Index:
			r["relhasindex"] = true
		case *catalog.Constraint:
			checks += vector.Bit(d.Type == catalog.Check && d.Table == t.OID)
			// Clients look for foreign keys only on tables with triggers, by which PostgreSQL enforces them.
			if d.Type == catalog.ForeignKey {
				r["relhastriggers"] = true
			}
		}
	}
	options := slices.Concat(t.Options, attachOptions(l.scope.Catalog, t))
	method := t.DeclaredMethod()
	switch {
	case l.isPortable() && t.IsPartitioned():
		method, options = catalog.Heap, nil
	case l.isPortable():
		method, options = catalog.Heap, slices.DeleteFunc(slices.Clone(t.Options), catalog.IsStorageOption)
	case t.Distribution.Kind == catalog.Hashed:
		options = append(options, DistributedByOption+"="+columnList(t, t.Distribution.Keys))
	default:
		options = append(options, DistributedOption+"="+pick(t.Distribution.Kind == catalog.Replicated, "replicated", "randomly"))
	}
	r["relam"], r["relfilenode"], r["relnatts"], r["relchecks"] = tableMethods[method].oid, t.Storage, t.LastColumn, checks
	r["relreplident"], r["reloftype"] = cmp.Or(t.ReplicaIdentity, 'd'), t.OfType
	r["relispopulated"], r["reloptions"] = !t.Unpopulated, pick(len(options) > 0, options, nil)
	if t.IsPartitioned() && method == catalog.Heap {
		r["relam"] = 0
	}
	if t.Unlogged {
		r["relpersistence"] = 'u'
	}
}

func (l *lister) attributes() {
	isPortable := l.isPortable()
	for _, o := range objects[catalog.Object](l) {
		if relationKind(o) == 0 {
			continue
		}
		columns := catalog.ColumnsOf(o)
		switch o := o.(type) {
		case *catalog.Index:
			columns = l.indexAttributes(o)
		case *catalog.Table:
			columns = make([]catalog.Column, o.LastColumn)
			for _, c := range o.Columns {
				columns[c.ID-1] = c
			}
		}
		for i, c := range columns {
			r := row{"attrelid": o.Head().OID, "attnum": i + 1, "attislocal": true, "attalign": 'i', "attstorage": 'p', "atttypmod": -1}
			if c.Type.Def == nil {
				r["attname"], r["attisdropped"], r["attlen"] = fmt.Sprintf("........pg.dropped.%d........", i+1), true, 4
				l.add(r)
				continue
			}
			r["attname"], r["atttypid"], r["atttypmod"], r["attlen"], r["attndims"] = c.Name, c.Type.OID, c.Type.Mod, c.Type.Len, dimensionsOf(c.Type)
			r["attbyval"], r["attalign"], r["attstorage"], r["attcollation"] = byValue(c.Type), alignmentOf(c.Type), storageOf(c.Type), collationOf(c.Type)
			r["attnotnull"], r["atthasdef"], r["attidentity"], r["attgenerated"] = c.NotNull, c.Default != nil, c.Identity, pick(c.Generated, 's', 0)
			r["attfdwoptions"] = optionList(c.Options)
			r["attoptions"] = slices.Concat(c.Tuning.Options, pick(isPortable, nil, c.Encoding))
			r["attstattarget"], r["attcompression"] = c.Tuning.StatisticsTarget, c.Tuning.Compression
			if c.Tuning.Storage != 0 {
				r["attstorage"] = c.Tuning.Storage
			}
			if o.Head().PartitionOf != 0 && o.Kind() != catalog.KindIndex {
				r["attislocal"], r["attinhcount"] = false, 1
			}
			r["attacl"] = l.acl(pick(len(c.Grants) > 0, c.Grants, nil))
			if index, ok := o.(*catalog.Index); ok && i >= len(index.Keys) {
				r["attcollation"] = 0 // an included column is not compared
			}
			l.add(r)
		}
	}
}

// firstDerivedOID starts the OIDs of what is no object of its own in gpgo. They hold only for one catalog.
const firstDerivedOID catalog.OID = 1 << 29

func (l *lister) eachDefault(visit func(catalog.OID, *catalog.Table, *catalog.Column)) {
	oid := firstDerivedOID
	for _, table := range objects[*catalog.Table](l) {
		for i := range table.Columns {
			if table.Columns[i].Default != nil {
				oid++
				visit(oid, table, &table.Columns[i])
			}
		}
	}
}
