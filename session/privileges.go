package session

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// authorize checks a statement's privileges. Command is empty if it is only to be explained.
func (v *view) authorize(bound *bind.Result, command string) error {
	for _, use := range bound.Uses {
		if err := v.authorizeUse(use, command); err != nil {
			return err
		}
	}
	return requirePopulated(bound)
}

func (v *view) authorizeUse(use *bind.Use, command string) error {
	if err := v.scope.Catalog.Require(cmp.Or(use.Role, v.role), use.Object, use.Privileges, use.Columns); err != nil {
		return err
	}
	if err := v.scope.RequireOwnSession(use.Object); err != nil {
		return err
	}
	if head := use.Object.Head(); v.values.RestrictsViews && use.Object.Kind() == catalog.KindView && head.OID >= catalog.FirstUserOID {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `access to non-system view "%s" is restricted`, head.Name)
	}
	switch table, _ := use.Object.(*catalog.Table); {
	case use.Access != bind.Read && command != "" && !v.scope.IsTemporary(use.Object):
		return v.writable(command)
	case table != nil && table.IsIncremental():
		return v.authorizeQuery(table.Query, table.Owner)
	}
	return nil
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
			if err = requireRead(c, role, o, d.Column); err == nil && d.Column == 0 && o.IsIncremental() {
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
	use := &bind.Use{Object: table, Access: bind.Read, Privileges: catalog.PrivSelect, Columns: map[catalog.Privilege][]catalog.ColumnID{catalog.PrivSelect: columns}}
	return v.authorizeUse(use, "") == nil
}

// Require implements modify.Authorizer.
func (v *view) Require(need logical.Need) error {
	columns := map[catalog.Privilege][]catalog.ColumnID{need.Privilege: need.Columns}
	return v.scope.Catalog.Require(cmp.Or(need.Role, v.role), need.Object, need.Privilege, columns)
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

// circumstantialClasses are the classes of SQLSTATE that tell of conflicts, resources and interruptions, and quote no value.
var circumstantialClasses = []pgerr.Code{"40", "53", "55", "57", "58", "XX"}

// withoutHiddenValues takes the text from an error in an incremental view's maintenance, unless the writer
// whom it reaches could read the view's tables. The view is computed as its owner.
func (v *view) withoutHiddenValues(err error, maintained *catalog.Table) error {
	if err == nil {
		return nil
	}
	code := pgerr.From(err).Code
	if slices.Contains(circumstantialClasses, code[:2]) || v.mayReadSources(maintained) {
		return err
	}
	return pgerr.New(code, `could not maintain incremental view "%s"`, maintained.Name).
		Detail("The cause is shown only to a role that may read the view's tables.")
}

// mayReadSources reports whether the role may read all the tables from which a materialized view is computed.
// A view in between counts for nothing, since it may hide the row that failed.
func (v *view) mayReadSources(materialized *catalog.Table) bool {
	return !slices.ContainsFunc(catalog.Sources[*catalog.Table](v.scope.Catalog, materialized), func(table *catalog.Table) bool {
		return v.scope.Catalog.Require(v.role, table, catalog.PrivSelect, nil) != nil
	})
}
