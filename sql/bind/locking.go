package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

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
		b.checkLockable(s, c.GetLockingClause())
		for _, it := range b.lockedItems(s, c.GetLockingClause()) {
			b.addLock(n, it, c.GetLockingClause())
		}
	}
	if n.Locks == nil {
		return node
	}
	n.Table = n.Locks[0].Table
	var carried logical.Set
	for _, t := range list.targets {
		carried.Add(t.id)
	}
	n.Carry = carried.List()
	if s.LimitCount == nil && s.LimitOffset == nil {
		n.Input = node
		return n
	}
	limit := node.(*logical.Limit)
	n.Input, limit.Input = limit.Input, n
	if n.Limit = limit.Count; n.Limit != nil && limit.Offset != nil {
		n.Limit = b.operator("+", limit.Count, &logical.Coalesce{Args: []logical.Expr{limit.Offset, logical.Int8(0)}, T: types.Int8}, -1)
	}
	if n.Limit != nil && (limit.Ties != nil || hasSubquery(n.Limit) || logical.IsVolatile(n.Limit) || !logical.Reads(n.Limit).Empty()) {
		n.Limit = nil // so every row is locked
	}
	return limit
}

func (b *binder) checkLockable(s *pg.SelectStmt, c *pg.LockingClause) {
	var obstacle string
	switch l := b.level; {
	case s.DistinctClause != nil:
		obstacle = "DISTINCT clause"
	case s.GroupClause != nil:
		obstacle = "GROUP BY clause"
	case s.HavingClause != nil:
		obstacle = "HAVING clause"
	case len(l.aggregates) > 0:
		obstacle = "aggregate functions"
	case len(l.windows) > 0:
		obstacle = "window functions"
	case len(l.setCalls) > 0:
		obstacle = "set-returning functions in the target list"
	default:
		return
	}
	panic(pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s", lockingClauses[c.Strength].name, obstacle))
}

// lockedItems returns the tables that a locking clause applies to.
func (b *binder) lockedItems(s *pg.SelectStmt, c *pg.LockingClause) (items []*item) {
	name := lockingClauses[c.Strength].name
	for _, n := range c.LockedRels {
		r := n.GetRangeVar()
		if r.Schemaname != "" {
			panic(pgerr.New(pgerr.SyntaxError, "%s must specify unqualified relation names", name).At(r.Location))
		}
		at := slices.IndexFunc(b.level.items, func(it *item) bool { return it.name == r.Relname })
		if at < 0 {
			panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, r.Relname, name).At(r.Location))
		}
		items = append(items, b.level.items[at])
	}
	if items == nil {
		if slices.ContainsFunc(s.FromClause, hasSubselect) {
			panic(pgerr.Unsupported("%s of a subquery in FROM", name).Hint("Put the clause inside the subquery, or name the tables with OF."))
		}
		items = slices.DeleteFunc(slices.Clone(b.level.items), func(it *item) bool { return it.object == nil })
	}
	for _, it := range items {
		if it.scan == nil || it.object.Kind() != catalog.KindTable {
			panic(pgerr.Unsupported(`%s of "%s", which is not a table,`, name, it.name))
		}
		if it.padded {
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", name))
		}
	}
	return items
}

func hasSubselect(from *pg.Node) bool {
	if j := from.GetJoinExpr(); j != nil {
		return hasSubselect(j.Larg) || hasSubselect(j.Rarg)
	}
	return from.GetRangeSubselect() != nil
}

// addLock makes n lock an item's rows. Of several clauses for one item, the strictest counts.
func (b *binder) addLock(n *logical.Modify, it *item, c *pg.LockingClause) {
	rowID := b.hiddenColumn(it, catalog.RowID, "row_id", types.Int8)
	at := slices.IndexFunc(n.Locks, func(l logical.RowLock) bool { return l.RowID == rowID })
	if at < 0 {
		at, n.Locks = len(n.Locks), append(n.Locks, logical.RowLock{Table: b.hold(it.scan.Table.OID, catalog.PrivUpdate), RowID: rowID})
	}
	l := &n.Locks[at]
	l.Strength = max(l.Strength, lockingClauses[c.Strength].strength)
	l.NoWait = l.NoWait || c.WaitPolicy == pg.LockWaitPolicy_LockWaitError
	l.SkipLocked = l.SkipLocked || c.WaitPolicy == pg.LockWaitPolicy_LockWaitSkip
}
