package parse

import (
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// nest repeats what stands before and after a core, between a statement's start and its end.
type nest struct{ start, before, core, after, end string }

func (n nest) times(count int) string {
	return n.start + strings.Repeat(n.before, count) + n.core + strings.Repeat(n.after, count) + n.end
}

var deepNests = map[string]nest{
	"sum":            {start: "select ", core: "1", after: "+1"},
	"casts":          {start: "select ", core: "1", after: "::a"},
	"signs":          {start: "select ", before: "+-", core: "a"},
	"calls":          {start: "select ", before: "f(", core: "1", after: ")"},
	"subqueries":     {start: "select ", before: "(select ", core: "1", after: ")"},
	"nots":           {start: "select ", before: "not ", core: "true"},
	"unions":         {core: "select 1, 2", after: " union select 1, 2"},
	"joins":          {start: "select from ", core: "a", after: " join a on a or a"},
	"betweens":       {start: "select ", core: "1", after: " between 1 and 2 is true"},
	"labels":         {start: "select ", core: "1", after: "+t.or"},
	"bare labels":    {start: "select ", core: "1", after: "+(select 1 end order by 1,1)"},
	"braces in text": {start: "select ", core: "1", after: `||'}}"\'||"}}\"`},
	"in a function":  {start: "create function f() returns int begin atomic select ", core: "1", after: "+1", end: "; end"},
	"in Greenplum's": {start: "create table t (a int default ", core: "1", after: "+1", end: ") distributed by (a)"},
}

func TestDeepStatementsAreRefused(t *testing.T) {
	for name, n := range deepNests {
		if _, err := Script(n.times(30_000)); !pgerr.Is(err, pgerr.StatementTooComplex) {
			t.Errorf("%s: got %v, want the depth limit", name, err)
		}
	}
}

// The densest tree must fit the stack that its text is given, far beyond baseStack. So must
// the grammar's own walk for the position of an error.
func TestStackGrowsWithTheText(t *testing.T) {
	sum := nest{start: "select ", core: "1", after: "+1"}
	if _, err := Script(sum.times(500_000)); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("got %v, want the depth limit", err)
	}
	sum.start = "(select 1 limit 1) limit "
	if _, err := Script(sum.times(500_000)); !pgerr.Is(err, pgerr.SyntaxError) {
		t.Errorf("got %v, want a syntax error", err)
	}
}

func TestLongStatementsParse(t *testing.T) {
	for name, sql := range map[string]string{
		"sum":    deepNests["sum"].times(4000),
		"unions": deepNests["unions"].times(4000),
		"nested": deepNests["subqueries"].times(1000),
		"in":     "select 1 in (0" + strings.Repeat(",-1", 30_000) + ")",
		"ors":    "select true" + strings.Repeat(" or a between 1 and 2", 15_000),
		"script": strings.Repeat("select 1 union select 2;", 15_000),
		"text":   "select '" + strings.Repeat(`{"\`, 100_000) + "'",
	} {
		if _, err := Script(sql); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestExponentialTreeIsRefused(t *testing.T) {
	sets := nest{before: "with x as(update t set(a,a,a,a,a,a,a,a,a,a)=(", core: "select 1", after: "))select 1"}
	if _, err := Script(sets.times(15)); !pgerr.Is(err, pgerr.StatementTooComplex) {
		t.Errorf("got %v, want a refusal", err)
	}
	if _, err := Script(sets.times(2)); err != nil {
		t.Error(err)
	}
}

// FuzzDepth repeats arbitrary pieces of text. What parses must be shallow enough to walk and to print.
func FuzzDepth(f *testing.F) {
	for _, n := range deepNests {
		f.Add(n.start, n.before, n.core, n.after, n.end, uint16(7000))
		f.Add(n.start, n.before, n.core, n.after, n.end, uint16(50))
	}
	f.Fuzz(func(t *testing.T, start, before, core, after, end string, count uint16) {
		const maxText = 256 << 10
		sql := nest{start, before, core, after, end}.times(min(int(count), maxText/(len(before)+len(after)+1)))
		statements, err := Script(sql)
		if pgerr.Is(err, pgerr.InternalError) {
			t.Fatal(err)
		}
		for _, s := range statements {
			if _, err := Print(s.Node); pgerr.Is(err, pgerr.InternalError) {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkScript(b *testing.B) {
	for name, count := range map[string]int{"short": 1, "1kB": 45, "50kB": 2000} {
		sql := "select a from t where true" + strings.Repeat(" or column_a = 'value 1'", count)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Script(sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
