package system

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	definitionRows["pg_index"] = (*lister).indexes
	definitionRows["pg_constraint"] = (*lister).constraints
}

func (l *lister) indexAttributes(index *catalog.Index) (columns []catalog.Column) {
	table := l.scope.Catalog.Table(index.Table)
	for i, id := range indexColumns(index) {
		if c := table.Column(id); c != nil {
			columns = append(columns, catalog.Column{Name: c.Name, Type: c.Type})
		} else {
			e, _, _, err := bind.TableExpr(l, table, index.Keys[i].Expr)
			pgerr.Check(err)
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

func (l *lister) indexes() {
	for _, index := range objects[*catalog.Index](l) {
		r := row{
			"indexrelid": index.OID, "indrelid": index.Table, "indnatts": len(index.Keys) + len(index.Include), "indnkeyatts": len(index.Keys),
			"indisunique": index.Unique, "indnullsnotdistinct": index.NullsNotDistinct, "indimmediate": true, "indisvalid": !index.Incomplete, "indisready": true,
			"indislive": true, "indisexclusion": index.IsExclusion(), "indisclustered": index.Clustered, "indisreplident": index.ReplicaIdentity, "indkey": indexColumns(index),
		}
		var options []int
		var classes, collations []catalog.OID
		columns := l.indexAttributes(index)
		for i, key := range index.Keys {
			options = append(options, vector.Bit(key.Desc)|vector.Bit(key.NullsFirst)<<1)
			classes = append(classes, operatorClassOID(key.Class, index.Method, columns[i].Type))
			collations = append(collations, cmp.Or(key.Collation, collationOf(columns[i].Type)))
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
		if c.PartitionOf != 0 {
			r["conislocal"], r["coninhcount"], r["connoinherit"] = false, 1, false
			r["conparentid"] = pick(c.Type == catalog.Check, 0, c.PartitionOf)
		}
		switch c.Type {
		case catalog.ForeignKey:
			r["confupdtype"], r["confdeltype"], r["confmatchtype"] = c.OnUpdate, c.OnDelete, pick(c.MatchFull, 'f', 's')
			if c.SetOnDelete != nil {
				r["confdelsetcols"] = c.ColumnsSetOnDelete()
			}
		case catalog.Check:
			r["conbin"] = nodeTree(c.OID, 0)
		case catalog.Exclusion:
			index := catalog.Get[*catalog.Index](l.scope.Catalog, c.Index)
			r["conkey"], r["conexclop"] = indexColumns(index)[:len(index.Keys)], l.exclusionOperators(index)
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

// exclusionOperators returns pg_constraint.conexclop.
func (l *lister) exclusionOperators(index *catalog.Index) (oids []catalog.OID) {
	for i, column := range l.indexAttributes(index)[:len(index.Keys)] {
		oids = append(oids, operatorOn(index.Keys[i].Operator, column.Type))
	}
	return oids
}
