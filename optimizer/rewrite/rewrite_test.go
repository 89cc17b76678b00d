package rewrite_test

import (
	"os"
	"slices"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gpgo/gpgo/optimizer/opttest"
	"github.com/gpgo/gpgo/optimizer/rewrite"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
)

const tables = `a 1000000 hashed
  id int4 1000000
  k int4 100
  raw text 1000
  amount numeric 1000
b 100 hashed
  k int4 100
  name text 100
totals 100 hashed
  k int4 100
  n int8 100
  total numeric 100
`

// testViews has the table totals as a view of a.
type testViews struct {
	t      *testing.T
	schema *opttest.Schema
}

func (v testViews) Over([]*catalog.Table) (views []*catalog.Table) {
	logical.Walk(v.schema.Bind(v.t, "table totals").Root, func(n logical.Node) {
		if scan, ok := n.(*logical.Scan); ok {
			views = append(views, scan.Table)
		}
	})
	return views
}

func (v testViews) Query(*catalog.Table) *logical.Query {
	return v.schema.Bind(v.t, "select k, count(*), sum(amount) from a where id > 77 group by k")
}

func (testViews) Claim(*catalog.Table) bool                        { return true }
func (testViews) LeadsIndex(*catalog.Table, catalog.ColumnID) bool { return false }

// Each rule has a file in testdata. Its commands give a query on which the rule fires, and
// show the tree before and after, or one that the rule skips. With -rewrite the test writes the trees.
func TestRules(t *testing.T) {
	schema := opttest.NewSchema()
	schema.Define(t, tables)
	required, optional := rewrite.Names()
	for _, rule := range slices.Concat(required, optional) {
		t.Run(rule, func(t *testing.T) {
			path := "testdata/" + rule
			if _, err := os.Stat(path); err != nil {
				t.Fatalf("the rule has no tests: %v", err)
			}
			datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
				before, after := firstChange(t, schema, d.Input, rule, nil)
				if fires := before != after; fires != (d.Cmd == "fires") {
					t.Fatalf("%s: the command is %q, but the tree goes from\n%sto\n%s", d.Pos, d.Cmd, before, after)
				}
				if slices.Contains(optional, rule) {
					if before, after := firstChange(t, schema, d.Input, rule, []string{rule}); before != after {
						t.Errorf("%s: the rule fires although it is switched off", d.Pos)
					}
				}
				if d.Cmd == "skips" {
					return after
				}
				return before + "=>\n" + after
			})
		})
	}
}

// firstChange returns the trees around the first pass of a rule that changes anything, or
// else around its last. It checks the tree after every rule.
func firstChange(t *testing.T, schema *opttest.Schema, sql, rule string, disabled []string) (before, after string) {
	q := schema.Bind(t, sql)
	previous := opttest.Print(q)
	afterRule := func(name string) {
		checkTree(t, q, name)
		current := opttest.Print(q)
		if name == rule && before == after {
			before, after = previous, current
		}
		previous = current
	}
	tableRows := func(table *catalog.Table) float64 { return schema.Stats(table).Rows }
	options := rewrite.Options{Env: schema, TableRows: tableRows, Views: testViews{t, schema}, Disabled: disabled, AfterRule: afterRule}
	if err := rewrite.Query(t.Context(), q, options); err != nil {
		t.Fatal(err)
	}
	return before, after
}

func checkTree(t *testing.T, q *logical.Query, rule string) {
	if err := opttest.Check(q); err != nil {
		t.Fatalf("after %s, %v:\n%s", rule, err, opttest.Print(q))
	}
}
