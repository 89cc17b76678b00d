package keyed

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/regress/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// row is a row of the table. Its tag is unique, and a version of zero is NULL.
type row struct{ id, sub, city, day, version, tag int }

func (r row) literal() string {
	return fmt.Sprintf("(%d, nullif(%d, 0), 'c' || %d, timestamp '2024-01-01' + interval '%d days %d seconds', nullif(%d, 0), %d)",
		r.id, r.sub, r.city, r.day, r.tag%1000, r.version, r.tag)
}

// generator is a kind of key: its options, and the fields of a row that are its key and its partition.
type generator struct {
	options       string
	composite     bool
	byCity, byDay bool
}

var generators = []generator{
	{"record_key = 'id'", false, false, false},
	{"record_key = 'id', partition_path = 'city'", false, true, false},
	{"record_key = 'id, sub', partition_path = 'city'", true, true, false},
	{"record_key = 'id', partition_path = 'at:timestamp'", false, false, true},
	{"record_key = 'id, sub', partition_path = 'city:simple, at:timestamp'", true, true, true},
}

// state is the table's rows by key.
type state map[row]row

type model struct {
	generator
	global, virtual bool
}

func (m model) key(r row) (key row) {
	if key.id = r.id; m.composite {
		key.sub = r.sub
	}
	if m.byCity && !m.global {
		key.city = r.city
	}
	if m.byDay && !m.global {
		key.day = r.day
	}
	return key
}

func (s state) tags() (tags []int) {
	for _, r := range s {
		tags = append(tags, r.tag)
	}
	slices.Sort(tags)
	return tags
}

// write is a statement, and what it does to the model.
type write struct {
	sql   string
	apply func(state)
}

// randomWrite returns a statement whose new rows have tags from first on.
func (m model) randomWrite(random *rand.Rand, writer, first int) write {
	// Writers keep to their own ids, so that the order of commits alone decides the result.
	id := func() int { return writer + writers*random.IntN(8) }
	switch target := id(); random.IntN(6) {
	case 0:
		return write{fmt.Sprint("delete from t where id = ", target), func(s state) {
			maps.DeleteFunc(s, func(_, r row) bool { return r.id == target })
		}}
	case 1:
		return write{fmt.Sprint("update t set version = null, tag = -tag - 1000000 where tag > 0 and id = ", target), func(s state) {
			for key, r := range s {
				if r.id == target && r.tag > 0 {
					r.version, r.tag = 0, -r.tag-1000000
					s[key] = r
				}
			}
		}}
	}
	rows, literals := make([]row, 1+random.IntN(12)), []string{}
	for i := range rows {
		rows[i] = row{id(), random.IntN(2), random.IntN(2), random.IntN(2), random.IntN(4), first + i}
		literals = append(literals, rows[i].literal())
	}
	return write{"insert into t values " + strings.Join(literals, ", "), func(s state) {
		for _, r := range rows {
			if old, found := s[m.key(r)]; !found || r.version >= old.version {
				s[m.key(r)] = r
			}
		}
	}}
}

const writers = 2

type run struct {
	model
	t      *testing.T
	random *rand.Rand
	server *rig.Child
	// past has, for each writer, its rows after each of its commits that changed any.
	past [writers][]state
	tags int
}

func (r *run) connect() *pgx.Conn { return rig.Connect(r.t, r.server.URL) }

func query[T any](r *run, conn *pgx.Conn, sql string, args ...any) []T {
	r.t.Helper()
	rows, _ := conn.Query(r.t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	rig.Must(r.t, err)
	return values
}

// writeConcurrently runs each writer's statements, beside the table services.
func (r *run) writeConcurrently() {
	var all sync.WaitGroup
	exec := func(conn *pgx.Conn, sql string) {
		if _, err := conn.Exec(r.t.Context(), sql); err != nil {
			r.t.Errorf("%s: %v", sql, err)
		}
	}
	var scripts [writers + 1][]string
	for writer := range writers {
		for range 4 {
			w, before := r.randomWrite(r.random, writer, r.tags+1), state{}
			if n := len(r.past[writer]); n > 0 {
				before = r.past[writer][n-1]
			}
			after := maps.Clone(before)
			if w.apply(after); !maps.Equal(after, before) {
				r.past[writer] = append(r.past[writer], after)
			}
			scripts[writer], r.tags = append(scripts[writer], w.sql), r.tags+12
		}
		scripts[writers] = append(scripts[writers], []string{"vacuum t", "checkpoint", "cluster t", "select 1"}[r.random.IntN(4)])
	}
	for _, script := range scripts {
		conn := r.connect()
		all.Go(func() {
			defer conn.Close(r.t.Context())
			for _, sql := range script {
				exec(conn, sql)
			}
		})
	}
	all.Wait()
}

// check walks the timeline, in which each commit must be the next of one writer's.
func (r *run) check(conn *pgx.Conn) {
	var done [writers]int
	expect := func(done [writers]int) (tags []int) {
		all := state{}
		for writer, n := range done {
			if n > 0 {
				maps.Copy(all, r.past[writer][n-1])
			}
		}
		return all.tags()
	}
	same := func(what string, got, want []int) {
		if !slices.Equal(got, want) {
			r.t.Fatalf("%s has tags %v, want %v", what, got, want)
		}
	}
	without := func(a, b []int) []int {
		return slices.DeleteFunc(slices.Clone(a), func(tag int) bool { return slices.Contains(b, tag) })
	}
	previous := "earliest"
	for _, instant := range query[string](r, conn, "select instant from table_timeline('t') order by 1") {
		before, got := expect(done), query[int](r, conn, "select tag from table_as_of('t', $1) order by 1", instant)
		writer, next := 0, done
		for ; writer < writers; writer, next = writer+1, done {
			if next[writer]++; next[writer] <= len(r.past[writer]) && slices.Equal(got, expect(next)) {
				break
			}
		}
		if done = next; writer == writers {
			r.t.Fatalf("no commit leads from %v to %v at %s", before, got, instant)
		}
		if !r.virtual {
			const changes = "select (%s->>'tag')::int from table_changes('t', 'cdc', $1, $2) where op <> '%s' order by 1"
			same("cdc's before", query[int](r, conn, fmt.Sprintf(changes, "before", "i"), previous, instant), without(before, got))
			same("cdc's after", query[int](r, conn, fmt.Sprintf(changes, "after", "d"), previous, instant), without(got, before))
			same("latest_state", query[int](r, conn,
				"select tag from table_changes('t', 'latest_state', $1, $2) where _hoodie_commit_time = $2 and _hoodie_record_key = record_key(table_changes) order by 1",
				previous, instant), without(got, before))
		}
		previous = instant
	}
	for writer := range done {
		done[writer] = len(r.past[writer])
	}
	same("the table", query[int](r, conn, "select tag from t order by 1"), expect(done))
	same("table_files", query[int](r, conn, "select coalesce(sum(live_rows), 0)::int from table_files('t')"), []int{len(expect(done))})
}

// crashDuringServices kills the server while it moves rows, with a transaction left open.
func (r *run) crashDuringServices(conn *pgx.Conn) {
	ctx, open := r.t.Context(), r.connect()
	_, err := open.Exec(ctx, "begin; delete from t")
	rig.Must(r.t, err)
	var services sync.WaitGroup
	services.Go(func() {
		for err == nil {
			_, err = conn.Exec(ctx, "cluster t")
		}
	})
	time.Sleep(time.Duration(r.random.IntN(20)) * time.Millisecond)
	r.server.Kill()
	services.Wait()
	if _, fromServer := errors.AsType[*pgconn.PgError](err); fromServer {
		r.t.Fatal(err)
	}
}

func TestAgainstModel(t *testing.T) {
	rounds := rig.Scale(2, 10)
	for seed := range 8 * len(generators) {
		// The quick run has each generator under two of the eight kinds of table.
		kind := seed / len(generators)
		if rounds == 2 && kind%4 != seed%len(generators)%4 {
			continue
		}
		r := &run{model: model{generators[seed%len(generators)], kind&1 != 0, kind&4 != 0}, t: t, random: rand.New(rand.NewPCG(uint64(seed), 0))}
		dir := t.TempDir()
		for round := range rounds {
			r.server = rig.StartChild(t, dir, 1+r.random.IntN(4))
			conn := r.connect()
			if round == 0 {
				_, err := conn.Exec(t.Context(), fmt.Sprintf(`create table t (id int, sub int, city text, at timestamp, version int, tag int)
					with (%s, ordering_field = 'version', cluster_by = 'tag', index_type = '%s', table_type = '%s', populate_meta_fields = %t)`,
					r.options, []string{"simple", "global_simple"}[kind&1], []string{"mor", "cow"}[kind>>1&1], !r.virtual))
				rig.Must(t, err)
			}
			r.writeConcurrently()
			r.check(conn)
			r.crashDuringServices(conn)
		}
	}
}
