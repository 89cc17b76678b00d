package regress

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/session"
)

func TestMain(m *testing.M) { rig.Main(m) }

// keyRange is a partition of the table parted, which takes k from its first value up to its end.
type keyRange struct {
	first, end int
	isDivided  bool
}

// partedTwin is a partitioned table, and a plain one that gets the same changes. In a statement, $t stands for either.
type partedTwin struct {
	*rand.Rand
	t    *testing.T
	conn *pgconn.PgConn
	// ranges are the partitions besides the default one.
	ranges       []keyRange
	lastID, made int
}

const keySpace = 400

const partedSchema = `
	create table plain (id int primary key, k int, s text, v numeric(8, 2));
	create table parted (id int primary key, k int, s text, v numeric(8, 2))
		partition by range (k) (start (100) end (200) every (50), default partition other);
	create index on parted (s, k);
	create incremental materialized view plain_totals as select s, count(*), sum(v), max(k) from plain group by s;
	create incremental materialized view parted_totals as select s, count(*), sum(v), max(k) from parted group by s`

func (w *partedTwin) oneOf(texts ...string) string { return texts[w.IntN(len(texts))] }

func (w *partedTwin) exec(format string, args ...any) {
	sql := fmt.Sprintf(format, args...)
	if err := w.conn.Exec(w.t.Context(), sql).Close(); err != nil {
		w.t.Fatalf("%s: %v", sql, err)
	}
}

// both runs a statement on each table, and compares what it returns.
func (w *partedTwin) both(format string, args ...any) {
	sql := fmt.Sprintf(format, args...)
	var answers []string
	for _, table := range []string{"plain", "parted"} {
		rows, err := answer(w.t, w.conn, strings.ReplaceAll(sql, "$t", table), false)
		if err != nil {
			w.t.Fatalf("%s, on %s: %v", sql, table, err)
		}
		answers = append(answers, rows)
	}
	if answers[0] != answers[1] {
		w.t.Fatalf("partitions %v change the answer of\n%s\n%.600s", w.ranges, sql, pgregress.DiffLines(answers[0], answers[1]))
	}
}

// key returns a value of k, which is often at or beside a bound.
func (w *partedTwin) key() int {
	if len(w.ranges) == 0 || w.IntN(3) == 0 {
		return w.IntN(keySpace)
	}
	r := w.ranges[w.IntN(len(w.ranges))]
	return []int{r.first, r.end}[w.IntN(2)] + w.IntN(3) - 1
}

func (w *partedTwin) condition(depth int) string {
	if depth > 0 && w.IntN(2) == 0 {
		return w.oneOf("", "not ") + "(" + w.condition(depth-1) + w.oneOf(" and ", " or ") + w.condition(depth-1) + ")"
	}
	op := w.oneOf("<", "<=", "=", ">=", ">", "<>", "is distinct from", "is not distinct from")
	return w.oneOf(
		fmt.Sprintf("k %s %d", op, w.key()),
		fmt.Sprintf("%d%s %s k", w.key(), w.oneOf(".5", ".0", "::bigint"), op),
		fmt.Sprintf("k %s (select %d)", op, w.key()),
		fmt.Sprintf("k between %d and %[1]d + %d", w.key(), w.IntN(30)),
		fmt.Sprintf("k %s (%d, %d%s)", w.oneOf("in", "not in"), w.key(), w.key(), w.oneOf("", ", null")),
		fmt.Sprintf("k %s (array[%d, %d])", w.oneOf("= any", "< all", ">= any"), w.key(), w.key()),
		fmt.Sprintf("s %s '%s'", op, w.oneOf("a", "b", "c")),
		fmt.Sprintf("id = %d", w.IntN(w.lastID+1)),
		w.oneOf("k", "s")+" is "+w.oneOf("null", "not null"),
	)
}

// rows returns a query of count rows from an id on, whose k is given as an expression of n.
func rows(firstID, count int, k string) string {
	return fmt.Sprintf("select n id, %s k, (array['a', 'b', 'c', 'd', null])[n %% 5 + 1] s, n %% 89 / 4.0 v from generate_series(%d, %d) n",
		k, firstID, firstID+count-1)
}

func (w *partedTwin) anyKey() string {
	return fmt.Sprintf("nullif(n * %d %% %d, 7)", 1+w.IntN(50), keySpace)
}

func (w *partedTwin) newRows(count int, k string) string {
	w.lastID += count
	return rows(w.lastID-count+1, count, k)
}

func (w *partedTwin) change() {
	few := fmt.Sprintf("%s and id %% 9 = %d", w.condition(1), w.IntN(9))
	mostlyOld := func() string {
		w.lastID += 20
		return rows(max(w.lastID-w.IntN(w.lastID), 60)-59, 40, w.anyKey())
	}
	switch w.IntN(12) {
	case 0:
		w.both("insert into $t %s", w.newRows(4500, w.oneOf(w.anyKey(), fmt.Sprint(w.key())))) // enough for files
	case 1, 2:
		w.both("insert into $t %s returning *", w.newRows(1+w.IntN(100), w.anyKey()))
	case 3, 4:
		w.both("delete from $t where %s returning *", few)
	case 5, 6:
		w.both("insert into $t %s on conflict (id) do %s returning *", mostlyOld(), w.oneOf("nothing", "update set k = excluded.k, v = $t.v + 1"))
	case 7:
		w.both(`merge into $t t using (%s) u on t.id = u.id when matched and t.v > 15 then delete
			when matched then update set k = u.k, s = u.s when not matched then insert values (u.id, u.k, u.s, u.v)`, mostlyOld())
	default:
		w.both("update $t set %s where %s returning *", w.oneOf("k = k + 17", "k = null", "s = 'b', k = id % 400", "v = v + 1", "s = 'a'"), few)
	}
}

func (w *partedTwin) query() {
	keys := fmt.Sprintf("(values (%d), (%d), (null::int)) j (key)", w.key(), w.key())
	switch w.IntN(5) {
	case 0:
		w.both("select key, count(id), sum(v) from %s %s $t on k = key group by key", keys, w.oneOf("join", "left join", "full join"))
	case 1:
		w.both("select count(*), sum(b.v) from $t a join $t b using (id) where a.k < %d and b.k > %d", w.key(), w.key())
	case 2:
		w.both("select * from $t where %s order by %s, id limit 5", w.condition(1), w.oneOf("k", "k desc", "s, k"))
	default:
		w.both("select count(*), sum(id), min(k), max(k), sum(v) from $t where %s", w.condition(2))
	}
}

// maintain changes the partitions, and gives the plain table the rows that should result.
func (w *partedTwin) maintain() {
	if len(w.ranges) == 0 || w.IntN(3) == 0 {
		w.addRange()
		return
	}
	at := w.IntN(len(w.ranges))
	r := w.ranges[at]
	which, within := fmt.Sprintf("partition for (%d)", r.first), fmt.Sprintf("k >= %d and k < %d", r.first, r.end)
	switch action := w.IntN(5); {
	case action == 0:
		w.exec("alter table parted drop %s; delete from plain where %s", which, within)
		w.ranges = slices.Delete(w.ranges, at, at+1)
	case action == 1:
		w.exec("alter table parted truncate %s; delete from plain where %s", which, within)
	case action == 2:
		w.exec("alter table parted set distributed %s", w.oneOf("by (id)", "by (k)", "randomly"))
	case r.isDivided:
	case action == 3 && r.end-r.first > 1:
		cut := r.first + 1 + w.IntN(r.end-r.first-1)
		w.exec("alter table parted split %s at (%d)", which, cut)
		w.ranges[at].end = cut
		w.ranges = append(w.ranges, keyRange{first: cut, end: r.end})
	default:
		fresh := w.newRows(w.IntN(300), fmt.Sprintf("%d + n %% %d", r.first, r.end-r.first))
		w.exec(`create table staged (like parted); insert into staged %s; delete from plain where %s; insert into plain table staged;
			alter table parted exchange %s with table staged; drop table staged`, fresh, within, which)
	}
}

// addRange takes one out of the default partition: by SPLIT, or as a table with other columns that is divided again.
func (w *partedTwin) addRange() {
	r := keyRange{first: w.IntN(keySpace), isDivided: w.IntN(2) == 0}
	r.end = r.first + 1 + w.IntN(60)
	if slices.ContainsFunc(w.ranges, func(other keyRange) bool { return other.first < r.end && r.first < other.end }) {
		return
	}
	w.ranges = append(w.ranges, r)
	if !r.isDivided {
		w.exec("alter table parted split default partition start (%d) end (%d)", r.first, r.end)
		return
	}
	w.made++
	by := [][]string{
		{"list (s)", "for values in ('a', null)", "default"},
		{"range (s, v)", "for values from ('b', 5) to ('c', maxvalue)", "default"},
		{"hash (id)", "for values with (modulus 2, remainder 0)", "for values with (modulus 2, remainder 1)"},
	}[w.IntN(3)]
	w.exec(`create table t%[1]d (v numeric(8, 2), s text, k int, id int not null) partition by %[2]s;
		create table t%[1]d_a partition of t%[1]d %[3]s; create table t%[1]d_b partition of t%[1]d %[4]s;
		with moved as (delete from parted where k >= %[5]d and k < %[6]d returning v, s, k, id) insert into t%[1]d table moved;
		alter table parted attach partition t%[1]d for values from (%[5]d) to (%[6]d)`, w.made, by[0], by[1], by[2], r.first, r.end)
}

// transact runs a transaction, and leaves it open.
func (w *partedTwin) transact() {
	w.exec("begin; set local enable_seqscan = %s; savepoint s", w.oneOf("on", "off"))
	saved := slices.Clone(w.ranges)
	for range 25 {
		switch n := w.IntN(100); {
		case n < 4:
			w.exec("savepoint s")
			saved = slices.Clone(w.ranges)
		case n < 7:
			w.exec("rollback to s")
			w.ranges = slices.Clone(saved)
		case n < 22:
			w.maintain()
		case n < 50:
			w.change()
		default:
			w.query()
		}
	}
}

// TestPartitionsChangeNoAnswer kills the server within transactions and between them, and starts it on other numbers of segments.
func TestPartitionsChangeNoAnswer(t *testing.T) {
	count := cmp.Or(*schemas, uint64(rig.Scale(2, 100)))
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			w := &partedTwin{Rand: rand.New(rand.NewPCG(seed, 2)), t: t, ranges: []keyRange{{first: 100, end: 150}, {first: 150, end: 200}}}
			dir := t.TempDir()
			for life := range 3 {
				server := rig.StartChild(t, dir, 1+w.IntN(4))
				w.conn = rig.Connect(t, server.URL).PgConn()
				if life == 0 {
					w.exec(partedSchema)
					w.both("insert into $t %s", w.newRows(2000, w.anyKey()))
				}
				for range 4 {
					w.both("table $t")
					w.both("table $t_totals")
					committed := slices.Clone(w.ranges)
					w.transact()
					if w.IntN(4) == 0 {
						w.exec("rollback")
						w.ranges = committed
					} else {
						w.exec("commit")
					}
					w.exec("%s", w.oneOf("select", "checkpoint", "vacuum parted"))
				}
				committed := slices.Clone(w.ranges)
				w.transact()
				server.Kill()
				w.ranges = committed
			}
			report, err := session.Check(t.Context(), dir)
			if rig.Must(t, err); report.Problems != nil {
				t.Fatal(report.Problems)
			}
		})
	}
}
