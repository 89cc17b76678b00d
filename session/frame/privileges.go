package frame

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Authorize checks a statement's privileges. Command names it in the refusal of a
// read-only transaction, and is empty if that does not apply, as under EXPLAIN.
func (f *Frame) Authorize(bound *bind.Result, command string) error {
	c := f.context()
	for _, use := range bound.Uses {
		if err := c.authorizeUse(use, command); err != nil {
			return err
		}
		if f.readOnly && use.Access == bind.LockRows {
			return errNotVolatile("SELECT FOR UPDATE")
		}
		if f.readOnly && use.Access == bind.Write {
			return errNotVolatile(command)
		}
	}
	if err := f.requireStack(bound); err != nil {
		return err
	}
	return requirePopulated(bound)
}

func (c *statementContext) authorizeUse(use *bind.Use, command string) error {
	if err := c.scope.Catalog.Require(cmp.Or(use.Role, c.role), use.Object, use.Privileges, use.Columns); err != nil {
		return err
	}
	if err := c.scope.RequireOwnSession(use.Object); err != nil {
		return err
	}
	if err := c.requireSecured(use); err != nil {
		return err
	}
	head := use.Object.Head()
	if c.settings.RestrictsViews && use.Object.Kind() == catalog.KindView && head.OID >= catalog.FirstUserOID {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `access to non-system view "%s" is restricted`, head.Name)
	}
	if use.Access != bind.Read && command != "" && !c.scope.IsTemporary(use.Object) {
		return c.requireWritable(command)
	}
	if table, ok := use.Object.(*catalog.Table); ok && table.IsIncremental() {
		return c.authorizeQuery(table.Query, table.Owner)
	}
	return nil
}

// requireSecured refuses a way to a table's rows that goes around its policies, and any that they limit if row_security is off.
func (c *statementContext) requireSecured(use *bind.Use) error {
	table, isTable := use.Object.(*catalog.Table)
	switch {
	case !isTable || !table.RowSecurity:
	case use.Secured && c.settings.Get("row_security") == "off":
		return pgerr.New(pgerr.InsufficientPrivilege, `query would be affected by row-level security policy for table "%s"`, table.Name)
	case !use.Secured && use.Privileges&catalog.PrivSelect != 0 && c.scope.Catalog.IsSecured(table, cmp.Or(use.Role, c.role)):
		return errSecured(table).Detail("Its history and its files are open only to a role that its policies do not bind.")
	}
	return nil
}

func errSecured(table *catalog.Table) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: table "%s" has row-level security`, table.Name)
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
func (c *statementContext) authorizeQuery(query *catalog.Expr, role catalog.OID) error {
	cat := c.scope.Catalog
	for _, d := range query.Depends {
		// A query depends once on each relation as a whole, and then on its columns.
		whole := d.Column == 0
		var err error
		switch o := cat.Object(d.On).(type) {
		case *catalog.Function:
			err = cat.Require(role, o, catalog.PrivExecute, nil)
		case *catalog.Table:
			if cat.IsSecured(o, role) {
				return errSecured(o).Detail("An incremental view holds all its rows, so its owner must be a role that its policies do not bind.")
			}
			err = requireRead(cat, role, o, d.Column)
			if err == nil && whole && o.IsIncremental() {
				err = c.authorizeQuery(o.Query, o.Owner)
			}
		case *catalog.View:
			reader := o.Owner
			if o.Invoker {
				reader = role
			}
			err = requireRead(cat, role, o, d.Column)
			if err == nil && whole {
				err = c.authorizeQuery(o.Query, reader)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// requireRead checks that a role may read a column of a relation or, if that is zero, any one.
func requireRead(cat *catalog.Catalog, role catalog.OID, relation catalog.Object, column catalog.ColumnID) error {
	columns := map[catalog.Privilege][]catalog.ColumnID{}
	if column != 0 {
		columns[catalog.PrivSelect] = []catalog.ColumnID{column}
	}
	return cat.Require(role, relation, catalog.PrivSelect, columns)
}

// MayRead implements modify.Reader.
func (c *statementContext) MayRead(table *catalog.Table, columns []catalog.ColumnID) bool {
	use := &bind.Use{
		Object:     table,
		Access:     bind.Read,
		Privileges: catalog.PrivSelect,
		Columns:    map[catalog.Privilege][]catalog.ColumnID{catalog.PrivSelect: columns},
	}
	return c.authorizeUse(use, "") == nil
}

// Require implements modify.Authorizer.
func (c *statementContext) Require(need logical.Need) error {
	columns := map[catalog.Privilege][]catalog.ColumnID{need.Privilege: need.Columns}
	return c.scope.Catalog.Require(cmp.Or(need.Role, c.role), need.Object, need.Privilege, columns)
}

// RequireWritable refuses the named command in a read-only transaction.
func (f *Frame) RequireWritable(command string) error { return f.context().requireWritable(command) }

func (c *statementContext) requireWritable(command string) error {
	if c.settings.ReadOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}

// circumstantialClasses are the classes of SQLSTATE that tell of conflicts, resources and interruptions, and quote no value.
var circumstantialClasses = []pgerr.Code{"40", "53", "55", "57", "58", "XX"}

// withoutHiddenValues takes the text from an error in an incremental view's maintenance, unless the writer
// whom it reaches could read the view's tables. The view is computed as its owner.
func (c *statementContext) withoutHiddenValues(err error, maintained *catalog.Table) error {
	code := pgerr.From(err).Code
	if slices.Contains(circumstantialClasses, code[:2]) || c.mayReadSources(maintained) {
		return err
	}
	return pgerr.New(code, `could not maintain incremental view "%s"`, maintained.Name).
		Detail("The cause is shown only to a role that may read the view's tables.")
}

// mayReadSources reports whether the role may read all the tables from which a materialized view is computed.
// A view in between counts for nothing, since it may hide the row that failed.
func (c *statementContext) mayReadSources(materialized *catalog.Table) bool {
	return !slices.ContainsFunc(catalog.Sources[*catalog.Table](c.scope.Catalog, materialized), func(table *catalog.Table) bool {
		return c.scope.Catalog.Require(c.role, table, catalog.PrivSelect, nil) != nil || c.scope.Catalog.IsSecured(table, c.role)
	})
}
