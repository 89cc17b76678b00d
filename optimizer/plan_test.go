package optimizer_test

import (
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/optimizer/opttest"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/rewrite"
	"github.com/gpgo/gpgo/sql/catalog"
)

var motions = map[string]optimizer.MotionChoice{"redistribute": optimizer.MotionRedistribute, "broadcast": optimizer.MotionBroadcast}

// The files in testdata hold golden plans for three segments. The command "tables" defines tables, and
// "plan" takes the arguments motion= and without=. With -rewrite the test writes the plans.
func TestGoldenPlans(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		schema := opttest.NewSchema()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "tables" {
				schema.Define(t, d.Input)
				return ""
			}
			options := optimizer.Options{Segments: 3, Stats: schema.Stats, Env: schema}
			var motion string
			d.MaybeScanArgs(t, "motion", &motion)
			d.MaybeScanArgs(t, "without", &options.Disabled)
			options.Motion = motions[motion]
			checkAfterEachRule(t, schema, d.Input)
			planWithoutEachRule(t, schema, d.Input, options)
			return explain(t, schema, d.Input, options)
		})
	})
}

func explain(t *testing.T, schema *opttest.Schema, sql string, options optimizer.Options) string {
	p, err := optimizer.Optimize(t.Context(), schema.Bind(t, sql), options)
	if err != nil {
		t.Fatalf("without %v: %v\n%s", options.Disabled, err, sql)
	}
	return strings.Join(p.Explain(plan.ExplainOptions{}), "\n") + "\n"
}

func checkAfterEachRule(t *testing.T, schema *opttest.Schema, sql string) {
	q := schema.Bind(t, sql)
	check := func(rule string) {
		if err := opttest.Check(q); err != nil {
			t.Fatalf("after %s, %v:\n%s", rule, err, opttest.Print(q))
		}
	}
	tableRows := func(table *catalog.Table) float64 { return schema.Stats(table).Rows }
	if err := rewrite.Query(t.Context(), q, rewrite.Options{Env: schema, TableRows: tableRows, AfterRule: check}); err != nil {
		t.Fatal(err)
	}
}

// planWithoutEachRule holds that no optional rule is needed for a plan that passes the deadlock checker.
func planWithoutEachRule(t *testing.T, schema *opttest.Schema, sql string, options optimizer.Options) {
	for _, rule := range optimizer.OptionalRules() {
		options.Disabled = []string{rule}
		explain(t, schema, sql, options)
	}
}
