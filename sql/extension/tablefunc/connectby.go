package tablefunc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// tree is what the arguments of connectby say.
type tree struct {
	*call
	// sql yields each key and its parent. The names in it are SQL as the caller wrote them, as in PostgreSQL.
	sql, root string
	maxDepth  int
	// delimiter joins the keys of a branch, if that is wanted.
	delimiter      *string
	showsPositions bool
}

func treeOf(c *call) *tree {
	text := func(i int) string { return string(c.args[i].Bytes) }
	t := &tree{call: c, showsPositions: !c.Args[4].Is(types.Int4)}
	t.sql = fmt.Sprintf("SELECT %[2]s, %[3]s FROM %[1]s WHERE %[2]s IS NOT NULL AND %[2]s <> %[3]s", text(0), text(1), text(2))
	next := 3
	if t.showsPositions {
		t.sql += " ORDER BY " + text(next)
		next++
	}
	t.root, t.maxDepth = text(next), int(c.args[next+1].Word)
	if len(c.args) > next+2 {
		t.delimiter = new(text(next + 2))
	}
	return t
}

func errTreeResult() *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, "invalid connectby return type")
}

func (t *tree) checkResult(source []types.T) {
	fields := t.Result.Fields
	wanted := []types.Field{{Name: "key", Type: source[0]}, {Name: "parent key", Type: source[1]}, {Name: "Third return column (depth)", Type: types.Int4}}
	if t.delimiter != nil {
		wanted = append(wanted, types.Field{Name: "Fourth return column (branch)", Type: types.Text})
	}
	if t.showsPositions {
		wanted = append(wanted, types.Field{Name: []string{"Fourth", "Fifth"}[len(wanted)-3] + " return column (serial)", Type: types.Int4})
	}
	if len(fields) != len(wanted) {
		panic(errTreeResult().Detail("Return row must have %d columns, not %d.", len(wanted), len(fields)))
	}
	for i, w := range wanted {
		switch {
		case !differ(fields[i].Type, w.Type):
		case i < 2:
			panic(errTreeResult().Detail("Source %[1]s type %[2]s does not match return %[1]s type %[3]s.", w.Name, w.Type, fields[i].Type))
		default:
			panic(errTreeResult().Detail("%s must be type %s.", w.Name, w.Type))
		}
	}
}

// node is a key that is still to be visited.
type node struct {
	key, parent types.Value
	level       int
}

// connectBy reads the table once, where PostgreSQL runs a query for each node.
func connectBy(c *call) {
	t := treeOf(c)
	var parentType types.T
	identity := func(text types.Value) string {
		v := pgerr.Must(parentType.Input(nil, text.Bytes, c.Env.Format()))
		if parentType.Key != nil {
			v.Bytes = parentType.Key(nil, v.Bytes)
		}
		return fmt.Sprint(v.Word, " ", string(v.Bytes))
	}
	children := map[string][]node{}
	check := func(source []types.T) {
		t.checkResult(source)
		parentType = source[1].Plain()
	}
	c.query(t.sql, check, func(row []types.Value) {
		parent := identity(row[1])
		children[parent] = append(children[parent], node{key: row[0], parent: row[1]})
	})

	var branch []string
	waiting := []node{{key: types.TextValue(t.root), parent: types.Null}}
	for position := 1; len(waiting) > 0; position++ {
		pgerr.CheckInterrupt(c.Ctx)
		n := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		branch = branch[:n.level]
		if slices.Contains(branch, string(n.key.Bytes)) {
			panic(pgerr.New(pgerr.InvalidRecursion, "infinite recursion detected"))
		}
		branch = append(branch, string(n.key.Bytes))
		t.emitNode(n, branch, position)
		if t.maxDepth > 0 && n.level == t.maxDepth {
			continue
		}
		for _, child := range slices.Backward(children[identity(n.key)]) {
			child.level = n.level + 1
			waiting = append(waiting, child)
		}
	}
}

func (t *tree) emitNode(n node, branch []string, position int) {
	row := []types.Value{n.key, n.parent, types.TextValue(fmt.Sprint(n.level))}
	if t.delimiter != nil {
		row = append(row, types.TextValue(strings.Join(branch, *t.delimiter)))
	}
	t.emit(append(row, types.TextValue(fmt.Sprint(position))))
}
