package session

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// authorize checks a statement's privileges. Command is empty if it is only to be explained.
func (v *view) authorize(bound *bind.Result, command string) error {
	for _, use := range bound.Uses {
		err := v.scope.Catalog.Require(cmp.Or(use.Role, v.role), use.Object, use.Privileges, use.Columns)
		switch table, _ := use.Object.(*catalog.Table); {
		case err != nil:
		case use.Access != bind.Read && command != "" && !v.scope.IsTemporary(use.Object):
			err = v.writable(command)
		case table != nil && table.Incremental:
			err = v.authorizeQuery(table.Query, table.Owner)
		}
		if err != nil {
			return err
		}
	}
	return requirePopulated(bound)
}

// requirePopulated refuses to run over a materialized view WITH NO DATA. Such a query can still be defined, as dumps need.
func requirePopulated(bound *bind.Result) error {
	for _, use := range bound.Uses {
		if table, ok := use.Object.(*catalog.Table); ok && table.Unpopulated && use.Access != bind.Write {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, table.Name).
				Hint("Use the REFRESH MATERIALIZED VIEW command.")
		}
	}
	return nil
}

// authorizeQuery checks that a role could run a stored query. An incremental view is
// kept up to date whatever its owner may read, so this is asked of it when it is read.
func (v *view) authorizeQuery(query *catalog.Expr, role catalog.OID) error {
	c := v.scope.Catalog
	for _, d := range query.Depends {
		var err error
		switch o := c.Object(d.On).(type) {
		case *catalog.Function:
			err = c.Require(role, o, catalog.PrivExecute, nil)
		case *catalog.Table:
			if err = requireRead(c, role, o, d.Column); err == nil && d.Column == 0 && o.Incremental {
				err = v.authorizeQuery(o.Query, o.Owner)
			}
		case *catalog.View:
			reader := o.Owner
			if o.Invoker {
				reader = role
			}
			if err = requireRead(c, role, o, d.Column); err == nil && d.Column == 0 {
				err = v.authorizeQuery(o.Query, reader)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// requireRead checks that a role may read a column of a relation or, if that is zero, any one.
func requireRead(c *catalog.Catalog, role catalog.OID, relation catalog.Object, column catalog.ColumnID) error {
	columns := map[catalog.Privilege][]catalog.ColumnID{}
	if column != 0 {
		columns[catalog.PrivSelect] = []catalog.ColumnID{column}
	}
	return c.Require(role, relation, catalog.PrivSelect, columns)
}

// MayRead implements modify.Reader.
func (v *view) MayRead(table *catalog.Table, columns []catalog.ColumnID) bool {
	return v.scope.Catalog.Require(v.role, table, catalog.PrivSelect, map[catalog.Privilege][]catalog.ColumnID{catalog.PrivSelect: columns}) == nil
}

func (v *view) writable(command string) error {
	if v.values.ReadOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}

// actAs lends the session a role until restore is called. A materialized view is computed
// as its owner, whose functions must not get the privileges of whoever happens to run them.
func (s *Session) actAs(role catalog.OID) (restore func()) {
	before := s.actingAs
	s.actingAs = role
	return func() { s.actingAs = before }
}
