package regress

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/session"
)

// twins is a table with indexes, and one without that gets the same changes. In a statement, $t stands for either.
type twins struct {
	*rand.Rand
	t      *testing.T
	conn   *pgconn.PgConn
	lastID int
}

// twinKeys are what the indexes begin with, each with its value for a number $n.
var twinKeys = []struct{ expr, value string }{
	{"id", "$n"},
	{"a", "nullif($n % 97, 0)"},
	{"b", "nullif($n * 31 % 1009 - 500, 7)"},
	{"s", "case when $n % 41 > 0 then repeat('p', ($n % 5 / 4) * 260) || left(md5($n::text), 1 + $n % 4) end"},
	{"d", "nullif($n % 301, 5) / 8.0 - 9"},
	{"f", "(array['NaN', '-0', '0', null, 'Infinity', ($n % 53 - 20)::text])[least($n % 60 + 1, 6)]::float8"},
	{"upper(s)", "upper(left(md5($n::text), 2))"},
	{"a + b", "$n % 900 - 450"},
}

const twinIndexes = `
	create unique index on indexed (id); create index on indexed (a, b desc); create index on indexed (s, a); create index on indexed (d);
	create index on indexed (f desc nulls last); create index on indexed (upper(s)); create index on indexed ((a + b));
	create index on indexed (b) where a < 30`

func (w *twins) oneOf(texts ...string) string { return texts[w.IntN(len(texts))] }

func (w *twins) exec(sql string) {
	if err := w.conn.Exec(w.t.Context(), sql).Close(); err != nil {
		w.t.Fatalf("%s: %v", sql, err)
	}
}

// both runs a statement on each table, and compares what it returns.
func (w *twins) both(sql string, ordered bool) {
	var answers []string
	for _, table := range []string{"plain", "indexed"} {
		rows, err := answer(w.t, w.conn, strings.ReplaceAll(sql, "$t", table), ordered)
		if err != nil {
			w.t.Fatalf("%s, on %s: %v", sql, table, err)
		}
		answers = append(answers, rows)
	}
	if answers[0] != answers[1] {
		w.t.Fatalf("an index changes the answer of\n%s\n%.600s", sql, pgregress.DiffLines(answers[0], answers[1]))
	}
}

func valueOf(key int, n string) string {
	return "(" + strings.ReplaceAll(twinKeys[key].value, "$n", n) + ")"
}

func (w *twins) value(key int) string { return valueOf(key, fmt.Sprint(w.IntN(w.lastID+1))) }

// narrowCondition keeps few rows.
func (w *twins) narrowCondition() string {
	key := w.IntN(len(twinKeys))
	expr, value := twinKeys[key].expr, w.value(key)
	return w.oneOf(
		expr+" = "+value,
		fmt.Sprintf("%s in (%s, %s, %[2]s)", expr, value, w.value(key)),
		expr+" is null",
		fmt.Sprintf("a = %s and b %s %s", w.value(1), w.oneOf("<", ">=", "="), w.value(2)),
		fmt.Sprintf("a %s %d and b between %s and %[3]s + 9", w.oneOf("<", "<=", "="), 28+w.IntN(4), w.value(2)),
		fmt.Sprintf("s like %s || '%s'", w.value(3), w.oneOf("%", "_", "_%a")),
	)
}

func (w *twins) condition() string {
	key := w.IntN(len(twinKeys))
	bound := func(ops ...string) string { return twinKeys[key].expr + w.oneOf(ops...) + w.value(key) }
	return w.oneOf(w.narrowCondition(), w.narrowCondition(), bound("<", "<=", ">", ">="), bound(">", ">=")+" and "+bound("<", "<="))
}

func (w *twins) insert(rows int) {
	var values []string
	for key := range 6 {
		values = append(values, valueOf(key, "n"))
	}
	w.both(fmt.Sprintf("insert into $t select %s from generate_series(%d, %d) n", strings.Join(values, ", "), w.lastID+1, w.lastID+rows), false)
	w.lastID += rows
}

func (w *twins) change() {
	switch key := 1 + w.IntN(5); w.IntN(4) {
	case 0:
		w.insert(1 + w.IntN(200))
	case 1:
		w.both("delete from $t where "+w.narrowCondition()+" returning id", false)
	default:
		w.both(fmt.Sprintf("update $t set %s = %s where %s returning id", twinKeys[key].expr, w.value(key), w.narrowCondition()), false)
	}
}

func (w *twins) query() {
	key := w.IntN(len(twinKeys))
	expr := twinKeys[key].expr
	direction := func() string { return w.oneOf("", " desc") + w.oneOf("", " nulls first", " nulls last") }
	switch w.IntN(3) {
	case 0:
		w.both("select count(*), sum(id), sum(b), max(s) from $t where "+w.condition(), false)
	case 1:
		order := w.oneOf(expr+direction(), expr+direction(), "a"+direction()+", b"+direction(), "s"+direction()+", a"+direction())
		where := w.oneOf("true", "id % 7 = 0", "a < 9", w.condition())
		w.both(fmt.Sprintf("select id from $t where %s order by %s, id limit %d offset %d", where, order, w.IntN(40), w.IntN(3)), true)
	default:
		outer := fmt.Sprintf("(select n, %s v from generate_series(%d, %[2]d + 9) n, generate_series(1, 2) twice) o", valueOf(key, "n"), w.IntN(w.lastID))
		on := expr + " = v and " + w.oneOf("true", "id > n", "a < 20", w.condition())
		w.both(w.oneOf(
			"select n, count(*), sum(id) from "+outer+w.oneOf(" join", " left join")+" $t on "+on+" group by n",
			"select n from "+outer+" where "+w.oneOf("", "not")+" exists (select from $t where "+on+")",
			"select count(*), sum(id) from $t where "+expr+" in (select v from "+outer+")",
		), false)
	}
}

// live runs transactions that change the tables and query them.
func (w *twins) live(transactions int) {
	w.exec("set enable_seqscan = off")
	for range transactions {
		w.exec("begin; savepoint s")
		for range 30 {
			switch n := w.IntN(100); {
			case n == 0:
				w.insert(4200) // enough for files
			case n < 8:
				w.exec(w.oneOf("savepoint s", "rollback to s"))
			case n < 30:
				w.change()
			default:
				w.query()
			}
		}
		w.exec(w.oneOf("commit", "commit", "commit", "rollback"))
		w.exec(w.oneOf("select", "select", "checkpoint", "vacuum indexed", "reindex table indexed"))
	}
}

// harmIndexFiles removes some of a directory's index files, and damages some.
func (w *twins) harmIndexFiles(dir string) {
	paths, err := filepath.Glob(filepath.Join(dir, "data", "*.index"))
	if rig.Must(w.t, err); len(paths) == 0 {
		w.t.Fatal("no index is stored")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		rig.Must(w.t, err)
		switch w.IntN(4) {
		case 0:
			rig.Must(w.t, os.Remove(path))
		case 1:
			data[w.IntN(len(data))] ^= 1
			rig.Must(w.t, os.WriteFile(path, data, 0o600))
		}
	}
}

func TestIndexesChangeNoAnswer(t *testing.T) {
	count := *schemas
	if count == 0 {
		count = uint64(rig.Scale(2, 100))
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			w := &twins{Rand: rand.New(rand.NewPCG(seed, 1)), t: t}
			dir := t.TempDir()
			serve := func(use func()) {
				server, err := gpgo.Start(gpgo.Config{Dir: dir, Segments: 1 + w.IntN(3)})
				rig.Must(t, err)
				defer func() { rig.Must(t, server.Close()) }()
				w.conn = rig.Connect(t, server.URL()).PgConn()
				use()
			}
			serve(func() {
				w.exec("create table plain (id int, a int, b bigint, s text, d numeric(7, 3), f float8); create table indexed (like plain)")
				w.insert(4500)
				w.exec(twinIndexes)
				w.live(6)
				w.exec("reindex table indexed")
			})
			report, err := session.Check(t.Context(), dir)
			if rig.Must(t, err); report.Problems != nil {
				t.Fatal(report.Problems)
			}
			w.harmIndexFiles(dir)
			serve(func() { w.live(4) })
		})
	}
}
