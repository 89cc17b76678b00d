//go:build postgres

package pattern

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

var (
	seed   = flag.Uint64("seed", 0, "seed of the random expressions")
	count  = flag.Int("expressions", 20_000, "number of random expressions")
	record = flag.Bool("record", false, "write PostgreSQL's answers to "+recordedFile)
)

// generator draws expressions, and texts in which they have a choice of matches.
type generator struct {
	*rand.Rand
	groups int
	closed []int
	// rich allows back references, assertions and more kinds of character.
	rich bool
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) repeat(least, most int, draw func() string) string {
	var s strings.Builder
	for range least + g.IntN(most-least+1) {
		s.WriteString(draw())
	}
	return s.String()
}

func (g *generator) choice(depth int) string {
	branch := g.repeat(min(g.IntN(12), 1), 3, func() string { return g.piece(depth) })
	if g.IntN(3) == 0 {
		return branch + "|" + g.choice(depth)
	}
	return branch
}

func (g *generator) piece(depth int) string {
	var atom string
	switch n := g.IntN(12); {
	case n < 3 && depth > 0:
		g.groups++
		number := g.groups
		atom = "(" + g.choice(depth-1) + ")"
		g.closed = append(g.closed, number)
	case n == 3 && depth > 0:
		atom = "(?:" + g.choice(depth-1) + ")"
	case n == 4 && depth > 0 && g.rich:
		inner := generator{Rand: g.Rand, rich: true}
		return g.pick("(?=", "(?!", "(?<=", "(?<!") + inner.choice(depth-1) + ")"
	case n == 5 && g.rich:
		return g.pick("^", "$", `\m`, `\M`, `\y`, `\Y`, `\A`, `\Z`)
	case n < 8 && g.rich && g.closed != nil:
		atom = fmt.Sprint(`\`, g.closed[g.IntN(len(g.closed))])
	case n == 8 && g.rich:
		atom = g.pick("é", "A", " ", `\w`, `\W`, `\s`, `[^\W]`, "[[:upper:]]", "[À-Ê]", `\n`)
	default:
		atom = g.pick("a", "a", "b", "b", ".", "[ab]", "[^a]")
	}
	if g.IntN(2) == 0 {
		return atom
	}
	return atom + g.pick("*", "*", "+", "+", "?", "?", "{2}", "{1}", "{0}", "{1,1}", "{0,2}", "{1,2}", "{2,3}", "{2,}") + g.pick("", "", "?")
}

// soup is tokens in any order, which seldom make an expression.
func (g *generator) soup() string {
	return g.repeat(1, 6, func() string {
		return g.pick("a", "b", "1", "2", " ", "-", ",", "#", "\n", "[", "[", "]", "]", "[^", "^", "$", "(", ")", "(a)", "{", "}", "{1", "*", "+", "?", "|", `\`,
			`\1`, `\0`, `\141`, `\400`, `\8`, `\x61`, `\u0061`, `\c`, `\d`, `\W`, `\B`, `\y`, `\z`, "[:alpha:]", "[:punct:]", "[:graph:]", "[.a.]", "[=a=]",
			"(?", "(?#", "(?:", "(?=", "(?i)", "(?x)", "(?q)", "***", "***=", "***:", "[[:<:]]")
	})
}

func (g *generator) example() example {
	g.groups, g.closed, g.rich = 0, nil, g.IntN(2) == 0
	e := example{Expression: g.choice(1 + g.IntN(3)), Text: g.repeat(0, 8, func() string { return g.pick("a", "b") })}
	if g.rich && g.IntN(2) == 0 {
		e.Flags = g.pick("", "i", "n", "p", "w")
		e.Text = g.repeat(0, 8, func() string { return g.pick("a", "a", "b", "b", "A", "é", "É", " ", "\n") })
	} else if g.IntN(6) == 0 {
		e.Expression, e.Flags = g.soup(), g.pick("", "", "x")
		e.Text = g.repeat(0, 8, func() string { return g.pick("a", "b", "1", "2", " ", "-", ",", "[", "]", "{", "^", `\`, "*") })
	}
	return e
}

const describeInPostgres = `
create function pg_temp.describe(expression text, flags text, subject text, groups int) returns text language plpgsql as $$
declare
	s text collate pg_c_utf8 := subject;
	found text := '';
begin
	if regexp_like(s, expression, flags) then
		for g in 0..groups loop
			found := found || regexp_instr(s, expression, 1, 1, 0, flags, g) || ' ' || regexp_instr(s, expression, 1, 1, 1, flags, g) || ' ';
		end loop;
	end if;
	return regexp_like(s, expression, flags) || ' ' || found || regexp_replace(s, expression, '<\&>', flags || 'g');
exception when others then
	return case when sqlerrm like '%too complex' then null else sqlstate end;
end $$`

func TestRandomExpressionsOnPostgres(t *testing.T) {
	ctx := t.Context()
	conn, err := pgx.Connect(ctx, os.Getenv("GPGO_TEST_POSTGRES"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, describeInPostgres); err != nil {
		t.Fatal(err)
	}
	var recorded bytes.Buffer
	encoder := json.NewEncoder(&recorded)
	encoder.SetEscapeHTML(false)
	g := generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	for range *count {
		e := g.example()
		const longest = 60 // PostgreSQL takes long to compile more
		if len(e.Expression) > longest {
			continue
		}
		groups := 0
		if re, err := Compile(e.Expression, e.Flags, Unicode); err == nil {
			groups = re.Groups()
		}
		var want *string
		if err := conn.QueryRow(ctx, "select pg_temp.describe($1, $2, $3, $4)", e.Expression, e.Flags, e.Text, groups).Scan(&want); err != nil {
			t.Fatal(err)
		}
		got := describe(ctx, e)
		if want == nil || got == "0A000" {
			continue
		}
		if e.Want = *want; got != e.Want {
			t.Errorf("%q gave %q", e, got)
		}
		if err := encoder.Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	if *record {
		if err := os.WriteFile(recordedFile, recorded.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
