package system

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The OIDs that PostgreSQL gives to what gpgo has only in name.
const (
	heapMethod       catalog.OID = 2
	defaultCollation catalog.OID = 100
	cCollation       catalog.OID = 950
	pageSize                     = 8192
)

var indexMethods = map[string]catalog.OID{"btree": 403, "hash": 405, "brin": 3580, "gin": 2742, "bitmap": 7013}

func init() {
	definitionRows["pg_class"] = (*lister).classes
	definitionRows["pg_attribute"] = (*lister).attributes
	definitionRows["pg_index"] = (*lister).indexes
	definitionRows["pg_constraint"] = (*lister).constraints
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
			if oid := o.Head().OID; queryOf(o) != nil {
				l.add(row{"oid": oid, "rulename": "_RETURN", "ev_class": oid, "ev_type": '1', "ev_enabled": 'O', "is_instead": true, "ev_qual": "<>", "ev_action": "<>"})
			}
		}
	}
	definitionRows["pg_am"] = func(l *lister) {
		l.add(row{"oid": heapMethod, "amname": "heap", "amtype": 't'})
		for _, name := range slices.Sorted(maps.Keys(indexMethods)) {
			l.add(row{"oid": indexMethods[name], "amname": name, "amtype": 'i'})
		}
	}
	liveRows["gpgo_incremental_views"] = func(l *lister) {
		for _, t := range objects[*catalog.Table](l) {
			if info := l.Txn().Store().ViewInfo(t); t.Incremental {
				l.add(row{
					"oid": t.OID, "schemaname": l.scope.FullName(t).Schema, "viewname": t.Name,
					"state_bytes": info.Bytes, "builds": info.Builds, "commits": info.Commits, "upkeep_ms": info.Upkeep.Seconds() * 1000,
				})
			}
		}
	}
	definitionRows["gp_distribution_policy"] = func(l *lister) {
		for _, t := range objects[*catalog.Table](l) {
			l.add(row{"localoid": t.OID, "policytype": pick(t.Policy.Kind == catalog.Replicated, 'r', 'p'), "numsegments": l.segments(), "distkey": t.Policy.Keys})
		}
	}
}

// queryOf returns the query of a view or of a materialized view, or nil.
func queryOf(o catalog.Object) *catalog.Expr {
	switch o := o.(type) {
	case *catalog.View:
		return o.Query
	case *catalog.Table:
		return o.Query
	}
	return nil
}

// relationKind returns pg_class.relkind, or zero for an object that is no relation.
func relationKind(o catalog.Object) rune {
	switch o := o.(type) {
	case *catalog.Table:
		return pick(o.Query == nil, 'r', 'm')
	case *catalog.View:
		return pick(o.Query == nil, 'r', 'v')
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
			"relpersistence": pick(temporary, 't', 'p'), "relispopulated": true, "relreplident": 'n', "relhasrules": queryOf(o) != nil, "reltuples": -1,
		}
		if _, ok := catalog.TypeOf(o); ok {
			r["reltype"] = h.OID
		}
		if h.Database != 0 && kind != 'c' {
			r["relacl"] = l.acl(h.Grants)
		}
		switch o := o.(type) {
		case *catalog.Table:
			l.describeTable(r, o)
		case *catalog.Index:
			r["relam"], r["relnatts"] = indexMethods[cmp.Or(o.Method, "btree")], len(o.Keys)+len(o.Include)
			r["reloptions"] = pick(len(o.Options) > 0, o.Options, nil)
		case *catalog.View:
			r["reloptions"] = slices.Concat(pick(o.Invoker, []string{"security_invoker=true"}, nil), pick(o.CheckOption != "", []string{"check_option=" + o.CheckOption}, nil))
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
	options := slices.Clone(t.Options)
	switch {
	case l.Settings().Get("gpgo.portable_dump") == "on":
	case t.Policy.Kind == catalog.Hashed:
		options = append(options, DistributedByOption+"="+columnList(t, t.Policy.Keys))
	default:
		options = append(options, DistributedOption+"="+pick(t.Policy.Kind == catalog.Replicated, "replicated", "randomly"))
	}
	r["relam"], r["relfilenode"], r["relnatts"], r["relchecks"], r["relreplident"] = heapMethod, t.Storage, t.LastColumn, checks, 'd'
	r["relispopulated"], r["reloptions"] = !t.Unpopulated, pick(len(options) > 0, options, nil)
	if t.Unlogged {
		r["relpersistence"] = 'u'
	}
}

func (l *lister) attributes() {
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
			r["attname"], r["atttypid"], r["atttypmod"], r["attlen"], r["attndims"] = c.Name, c.Type.OID, c.Type.Mod, c.Type.Len, vector.Bit(c.Type.IsArray())
			r["attbyval"], r["attalign"], r["attstorage"], r["attcollation"] = byValue(c.Type), alignmentOf(c.Type), storageOf(c.Type), collationOf(c.Type)
			r["attnotnull"], r["atthasdef"], r["attidentity"], r["attgenerated"] = c.NotNull, c.Default != nil, c.Identity, pick(c.Generated, 's', 0)
			r["attacl"] = l.acl(pick(len(c.Grants) > 0, c.Grants, nil))
			l.add(r)
		}
	}
}

func (l *lister) indexAttributes(index *catalog.Index) (columns []catalog.Column) {
	table := l.scope.Catalog.Table(index.Table)
	for i, id := range indexColumns(index) {
		if c := table.Column(id); c != nil {
			columns = append(columns, catalog.Column{Name: c.Name, Type: c.Type})
		} else {
			e, _, _, err := bind.TableExpr(l, table, index.Keys[i].Expr)
			check(err)
			name := "expr"
			if call, ok := e.(*logical.Call); ok && !function.IsOperator(call.Fn.Name) && !function.IsInternal(call.Fn.Name) {
				name = call.Fn.Name
			}
			columns = append(columns, catalog.Column{Name: name, Type: e.Type()})
		}
	}
	return columns
}

// indexColumns returns pg_index.indkey, which has zero for an expression.
func indexColumns(index *catalog.Index) (ids []catalog.ColumnID) {
	for _, key := range index.Keys {
		ids = append(ids, key.Column)
	}
	return append(ids, index.Include...)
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

func (l *lister) indexes() {
	for _, index := range objects[*catalog.Index](l) {
		r := row{
			"indexrelid": index.OID, "indrelid": index.Table, "indnatts": len(index.Keys) + len(index.Include), "indnkeyatts": len(index.Keys),
			"indisunique": index.Unique, "indnullsnotdistinct": index.NullsNotDistinct, "indimmediate": true, "indisvalid": true, "indisready": true,
			"indislive": true, "indkey": indexColumns(index),
		}
		var options []int
		var classes, collations []catalog.OID
		columns := l.indexAttributes(index)
		for i, key := range index.Keys {
			options = append(options, vector.Bit(key.Desc)|vector.Bit(key.NullsFirst)<<1)
			classes = append(classes, operatorClassOID(key.Class, index.Method, columns[i].Type))
			collations = append(collations, collationOf(columns[i].Type))
			if key.Expr != nil {
				r["indexprs"] = nodeTree(index.OID, 1)
			}
		}
		r["indoption"], r["indclass"], r["indcollation"] = options, classes, collations
		if index.Where != nil {
			r["indpred"] = nodeTree(index.OID, 0)
		}
		for _, key := range catalog.Dependents[*catalog.Constraint](l.scope.Catalog, index.OID) {
			if key.Type != catalog.ForeignKey {
				r["indisprimary"], r["indimmediate"] = key.Type == catalog.PrimaryKey, !key.Deferrable
			}
		}
		l.add(r)
	}
}

func (l *lister) constraints() {
	common := func(oid catalog.OID, name string, schema catalog.OID, kind catalog.ConstraintType) row {
		return row{
			"oid": oid, "conname": name, "connamespace": schema, "contype": kind, "conenforced": true, "convalidated": true, "conislocal": true,
			"connoinherit": kind != catalog.Check, "confupdtype": ' ', "confdeltype": ' ', "confmatchtype": ' ',
		}
	}
	for _, c := range objects[*catalog.Constraint](l) {
		r := common(c.OID, c.Name, c.Schema, c.Type)
		r["condeferrable"], r["condeferred"], r["convalidated"] = c.Deferrable, c.Deferred, !c.NotValid
		r["conrelid"], r["conindid"], r["confrelid"], r["conkey"], r["confkey"] = c.Table, c.Index, c.RefTable, c.Columns, c.RefColumns
		switch c.Type {
		case catalog.ForeignKey:
			r["confupdtype"], r["confdeltype"], r["confmatchtype"] = c.OnUpdate, c.OnDelete, pick(c.MatchFull, 'f', 's')
		case catalog.Check:
			r["conbin"] = nodeTree(c.OID, 0)
		}
		l.add(r)
	}
	for _, domain := range objects[*catalog.Type](l) {
		for i, c := range domain.Checks {
			r := common(c.OID, c.Name, domain.Schema, catalog.Check)
			r["contypid"], r["conbin"], r["convalidated"] = domain.OID, nodeTree(domain.OID, i+1), !c.NotValid
			l.add(r)
		}
	}
}
