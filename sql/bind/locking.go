package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var lockingClauses = map[pg.LockClauseStrength]struct {
	strength logical.LockStrength
	name     string
}{
	pg.LockClauseStrength_LCS_FORKEYSHARE:    {logical.ForKeyShare, "FOR KEY SHARE"},
	pg.LockClauseStrength_LCS_FORSHARE:       {logical.ForShare, "FOR SHARE"},
	pg.LockClauseStrength_LCS_FORNOKEYUPDATE: {logical.ForNoKeyUpdate, "FOR NO KEY UPDATE"},
	pg.LockClauseStrength_LCS_FORUPDATE:      {logical.ForUpdate, "FOR UPDATE"},
}

// lockRows applies FOR UPDATE and its kin to a finished SELECT: after its sort, and beneath its limit.
func (b *binder) lockRows(node logical.Node, s *pg.SelectStmt, list *targetList) logical.Node {
	n := &logical.Modify{Command: logical.Lock}
	for _, c := range s.LockingClause {
		name := lockingClauses[c.GetLockingClause().Strength].name
		b.Level.CheckLockable(name)
		for _, it := range lockedTables(b.lockedItems(c.GetLockingClause(), name), name) {
			b.addLock(n, it, c.GetLockingClause())
		}
	}
	if n.Locks == nil {
		return node
	}
	for _, l := range n.Locks {
		if !slices.Contains(node.Output(), l.RowID) {
			panic(pgerr.Unsupported("a locking clause over a subquery that has one of its own"))
		}
	}
	n.Table = n.Locks[0].Table
	var carried logical.Set
	for _, t := range list.targets {
		carried.Add(t.ID)
	}
	n.Carry = carried.List()
	if s.LimitCount == nil && s.LimitOffset == nil {
		n.Input = node
		return n
	}
	limit := node.(*logical.Limit)
	n.Input = limit.Input
	limit.Input = n
	n.Limit = limit.Count
	if n.Limit != nil && limit.Offset != nil {
		n.Limit = b.operator("+", limit.Count, &logical.Coalesce{Args: []logical.Expr{limit.Offset, logical.Int8(0)}, T: types.Int8}, syntax.Nowhere)
	}
	if n.Limit != nil && (limit.Ties != nil || logical.HasSubquery(n.Limit) || logical.IsVolatile(n.Limit) || !logical.Reads(n.Limit).Empty()) {
		n.Limit = nil // so every row is locked
	}
	return limit
}

// lockedItems returns the items of FROM that a locking clause applies to.
func (b *binder) lockedItems(c *pg.LockingClause, name string) (items []*scope.Item) {
	if c.LockedRels == nil {
		return b.Level.Items
	}
	for _, n := range c.LockedRels {
		r := n.GetRangeVar()
		if r.Schemaname != "" {
			panic(pgerr.New(pgerr.SyntaxError, "%s must specify unqualified relation names", name).At(r.Location))
		}
		at := slices.IndexFunc(b.Level.Items, func(it *scope.Item) bool { return it.Name == r.Relname })
		if at < 0 {
			panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, r.Relname, name).At(r.Location))
		}
		it := b.Level.Items[at]
		if it.Object == nil && it.Query == nil {
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to a join, a function or a WITH query", name).At(r.Location))
		}
		items = append(items, it)
	}
	return items
}

// lockedTables returns the tables among some items, and within those that are subqueries or views.
func lockedTables(items []*scope.Item, name string) (tables []*scope.Item) {
	for _, it := range items {
		before := len(tables)
		switch {
		case it.Query != nil:
			it.Query.CheckLockable(name)
			if it.Use != nil {
				it.Use.Privileges |= catalog.PrivUpdate
			}
			tables = append(tables, lockedTables(it.Query.Items, name)...)
		case it.Object == nil:
		case it.Object.Head().OID < catalog.FirstUserOID:
			panic(pgerr.Unsupported("%s of a system catalog", name))
		case it.Object.Kind() != catalog.KindTable:
			panic(pgerr.New(pgerr.WrongObjectType, `cannot lock rows in %s "%s"`, it.Object.Kind(), it.Object.Head().Name))
		default:
			tables = append(tables, it)
		}
		if it.Padded && len(tables) > before {
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", name))
		}
	}
	return tables
}

// addLock makes n lock an item's rows. Of several clauses for one item, the strictest counts.
func (b *binder) addLock(n *logical.Modify, it *scope.Item, c *pg.LockingClause) {
	rowID := b.RowID(it)
	at := slices.IndexFunc(n.Locks, func(l logical.RowLock) bool { return l.RowID == rowID })
	if at < 0 {
		at = len(n.Locks)
		if it.Visible != nil {
			b.Restrict(it, catalog.ForUpdate)
		}
		table := b.LockForRows(it.Scan.Table.OID, catalog.PrivUpdate, it.Use.Role)
		n.Locks = append(n.Locks, logical.RowLock{Table: table, RowID: rowID})
	}
	l := &n.Locks[at]
	l.Strength = max(l.Strength, lockingClauses[c.Strength].strength)
	l.NoWait = l.NoWait || c.WaitPolicy == pg.LockWaitPolicy_LockWaitError
	l.SkipLocked = l.SkipLocked || c.WaitPolicy == pg.LockWaitPolicy_LockWaitSkip
}
