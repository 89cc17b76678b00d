package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// query is a remote SELECT. It reads its values from settings, which setup gives them as parameters.
type query struct {
	text   string
	values [][]byte
	// isOnlyShown is set for EXPLAIN, which writes the values as $1 and so on.
	isOnlyShown bool
}

// maxValues keeps setup within PostgreSQL's limit on the columns of a result.
const maxValues = 1600

func settingOf(value int) string { return fmt.Sprintf("'gpgo_fdw.p%d'", value) }

func (q *query) setup() string {
	calls := make([]string, len(q.values))
	for i := range calls {
		calls[i] = fmt.Sprintf("set_config(%s, $%d, true)", settingOf(i+1), i+1)
	}
	return "SELECT " + strings.Join(calls, ", ")
}

// deparser writes the conditions that surely mean the same on the remote server.
type deparser struct {
	*query
	table   *Table
	remote  *description
	request logical.Request
}

// deparse fills in a query.
func (t *Table) deparse(q *query, d *description, request logical.Request) *query {
	p := &deparser{query: q, table: t, remote: d, request: request}
	var columns, conditions []string
	for _, position := range request.Positions {
		column := parse.QuoteAlways(t.remoteColumn(position))
		if !t.holdsAlike(d, position) {
			// A cast to text is not always the type's output, and IS NULL looks inside rows.
			column = fmt.Sprintf("CASE num_nulls(%s) WHEN 0 THEN format('%%s', %[1]s) END", column)
		}
		columns = append(columns, column)
	}
	p.text = strings.TrimSpace("SELECT "+strings.Join(columns, ", ")) + " FROM " + t.remoteName()
	for _, c := range request.Conditions {
		before := len(p.values)
		if text, ok := p.condition(c, false); ok && len(p.values) <= maxValues {
			conditions = append(conditions, text)
		} else {
			p.values = p.values[:before]
		}
	}
	if conditions != nil {
		p.text += " WHERE " + strings.Join(conditions, " AND ")
	}
	if request.Limit > 0 {
		p.text += " LIMIT " + p.add(types.Int8, types.IntValue(request.Limit))
	}
	return p.query
}

// add returns the expression that reads a new value.
func (q *query) add(t types.T, v types.Value) string {
	if v.Null && !q.isOnlyShown {
		return "NULL::" + parse.QuoteAlways(t.Name)
	}
	var text []byte
	if !v.Null {
		text = t.Print([]byte{}, v, types.DefaultFormat())
	}
	q.values = append(q.values, text)
	if q.isOnlyShown {
		return fmt.Sprintf("$%d::%s", len(q.values), t)
	}
	return fmt.Sprintf("current_setting(%s)::%s", settingOf(len(q.values)), parse.QuoteAlways(t.Name))
}

// condition reports false for one that must stay here. Unless it is negated, it may pass
// more rows than the local one, which is tested again.
func (p *deparser) condition(e logical.Expr, negated bool) (_ string, ok bool) {
	switch e := e.(type) {
	case *logical.And:
		return p.joined(e.Args, " AND ", negated)
	case *logical.Or:
		return p.joined(e.Args, " OR ", negated)
	case *logical.Not:
		text, ok := p.condition(e.Arg, !negated)
		return "(NOT " + text + ")", ok
	case *logical.IsNull:
		column, ok := p.column(e.Arg)
		if e.Negated {
			return "(" + column + " IS NOT NULL)", ok
		}
		return "(" + column + " IS NULL)", ok
	case *logical.Compare:
		isEquality := e.Op == function.Equal || e.Op == function.NotDistinct
		return p.binary(e.Left, e.Op.String(), e.Right, isEquality && !negated)
	case *logical.In:
		return p.in(e, negated)
	case *logical.Call:
		if name := e.Fn.Name; (name == "~~" || name == "!~~") && e.Fn.Schema == 0 && e.Fn.Extension == "" {
			return p.binary(e.Args[0], name, e.Args[1], false)
		}
		return "", false
	}
	return p.operand(e)
}

func (p *deparser) joined(args []logical.Expr, word string, negated bool) (_ string, ok bool) {
	texts := make([]string, len(args))
	for i, arg := range args {
		if texts[i], ok = p.condition(arg, negated); !ok {
			return "", false
		}
	}
	return "(" + strings.Join(texts, word) + ")", true
}

// collation returns what makes the remote server compare a type's values as gpgo does. Texts with the same bytes are
// equal under any collation, so where more matches do no harm the remote one stays, and with it the use of its indexes.
func collation(t types.T, mayMatchMore bool) string {
	if mayMatchMore || !t.IsCollatable() {
		return ""
	}
	return ` COLLATE "C"`
}

func (p *deparser) binary(left logical.Expr, operator string, right logical.Expr, mayMatchMore bool) (_ string, ok bool) {
	_, leftIsColumn := p.column(left)
	_, rightIsColumn := p.column(right)
	x, leftOK := p.operand(left)
	y, rightOK := p.operand(right)
	// Two columns may have collations that conflict.
	suffix := collation(left.Type(), mayMatchMore && leftIsColumn != rightIsColumn)
	return "(" + x + suffix + " " + operator + " " + y + ")", leftOK && rightOK
}

// in sends the list as one array, which a subquery then parses only once.
func (p *deparser) in(e *logical.In, negated bool) (_ string, ok bool) {
	t := e.Arg.Type().Underlying().Plain()
	column, ok := p.column(e.Arg)
	if !ok || !p.comparesAlike(t) {
		return "", false
	}
	items := make([]types.Value, len(e.List))
	for i, item := range e.List {
		// Types that are held alike need no cast, so the array takes the widest.
		own := item.Type().Underlying()
		if widens(t, own.Plain()) {
			t = own.Plain()
		}
		if items[i], ok = p.request.Evaluate(item); !ok || !p.comparesAlike(own) || own.Rep != t.Rep || !widens(own, t) {
			return "", false
		}
	}
	list := p.add(types.T{Def: t.Array, Mod: types.NoMod}, types.ArrayValue(t, items...))
	return "(" + column + collation(t, !negated) + " IN (SELECT unnest(" + list + ")))", true
}

// operand takes a column, or an expression that reads none.
func (p *deparser) operand(e logical.Expr) (_ string, ok bool) {
	t := e.Type().Underlying()
	if !p.comparesAlike(t) {
		return "", false
	}
	if !logical.Reads(e).Empty() {
		return p.column(e)
	}
	value, ok := p.request.Evaluate(e)
	if !ok {
		return "", false
	}
	return p.add(t, value), true
}

// alikeTypes have the same equality and order in gpgo and in every release of PostgreSQL.
var alikeTypes = []types.T{
	types.Bool, types.Int2, types.Int4, types.Int8, types.Numeric, types.Float4, types.Float8, types.Text, types.Varchar, types.Bpchar,
	types.Bytea, types.UUID, types.Date, types.Time, types.Timestamp, types.Timestamptz, types.Interval,
}

func (p *deparser) comparesAlike(t types.T) bool {
	return slices.ContainsFunc(alikeTypes, t.Is) && (!t.IsCollatable() || p.remote.isUTF8 && t.KeyCollation() == 0)
}

// column takes one of the table's, under any casts that the remote operators make too.
func (p *deparser) column(e logical.Expr) (_ string, ok bool) {
	switch e := e.(type) {
	case *logical.Cast:
		if widens(e.Arg.Type().Underlying(), e.T.Underlying()) {
			return p.column(e.Arg)
		}
	case *logical.Column:
		if at := slices.Index(p.request.Columns, e.ID); at >= 0 {
			position := p.request.Positions[at]
			return parse.QuoteAlways(p.table.remoteColumn(position)), p.table.holdsAlike(p.remote, position) || p.isWidened(position)
		}
	}
	return "", false
}

// isWidened reports whether a column is declared here as a wider integer than it is there.
func (p *deparser) isWidened(position int) bool {
	local := p.table.def.Columns[position].Type.Underlying()
	remote := catalog.OID(p.remote.columns[p.table.remoteColumn(position)].DataTypeOID)
	return slices.ContainsFunc(integers, func(t types.T) bool { return t.OID == remote && widens(t, local) })
}

var integers = []types.T{types.Int2, types.Int4, types.Int8}

// widens reports whether a cast keeps every value, and the order of all.
func widens(from, to types.T) bool {
	width := slices.IndexFunc(integers, from.Is)
	switch {
	case to.Mod != types.NoMod:
		return false
	case width >= 0:
		return to.Is(types.Numeric) || slices.IndexFunc(integers, to.Is) >= width
	}
	return from.Is(to) || from.Is(types.Varchar) && to.Is(types.Text) ||
		from.Is(types.Float4) && to.Is(types.Float8) || from.Is(types.Date) && to.Is(types.Timestamp)
}
