package crash

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var mixedFor = flag.Duration("mixed", 2*time.Second, "how long TestMixedLoad runs")

const (
	upsertRows, upsertKeys = 50, 5000
	// copies makes a grouping of the loaded rows too large for its memory.
	copies = 8
)

var views = map[string]string{
	"paid":     "select payer, count(*), sum(amount), max(amount) from transfer group by payer",
	"richest":  "select balance from (select balance, row_number() over (order by balance desc) place from account) s where place <= 5",
	"fares":    "select a.id, count(*), min(version) from trip t join account a on a.id = t.id % 200 group by a.id",
	"per_load": "select number, count(*), sum(id) from loaded group by number",
}

// raise makes a statement fail with a message if a condition holds, so that the server's snapshot decides.
func raise(condition, message string) string {
	return fmt.Sprintf("select (case when %s then '%s' end)::int", condition, message)
}

func differs(view string) string {
	return raise(fmt.Sprintf("exists ((table %[1]s except all (%[2]s)) union all ((%[2]s) except all table %[1]s))", view, views[view]), view+" differs from its query")
}

// indexes are on the tables that are loaded and upserted.
const indexes = `create index on loaded (id, number); create index on loaded (md5(id::text)) where id % 10 = 0; create index on trip (version)`

// indexed are queries that those indexes and the keys serve.
var indexed = []string{
	"select id, number from loaded where id between 1230 and 1250",
	"select id, number from loaded order by id desc, number desc limit 5",
	"select id, number from loaded where id % 10 = 0 and md5(id::text) like 'ab%'",
	"select id, version from trip order by version desc, id limit 60",
	"select t.id, t.version, l.number from trip t join loaded l using (id) where t.id in (7, 2500, 4999)",
}

// indexDiffers compares a query's rows through indexes and without them, in one snapshot.
func indexDiffers(query string) string {
	return fmt.Sprintf(`begin isolation level repeatable read;
		set local enable_seqscan = off; select set_config('audit.rows', (%[1]s), true);
		set local gpgo.disabled_rules = index_scans; %[2]s; commit`,
		rowsAsText(query), raise("current_setting('audit.rows') <> ("+rowsAsText(query)+")", "an index differs from its table"))
}

func rowsAsText(query string) string {
	return "select coalesce(string_agg(r::text, ' ' order by r::text), '') from (" + query + ") r"
}

func paced(pause time.Duration, s step) step {
	return func(ctx context.Context, conn *pgx.Conn, number int) error {
		time.Sleep(pause)
		return s(ctx, conn, number)
	}
}

// inTurn runs one of some scripts at each step, and expects a failure with one of the given codes at most.
func inTurn(scripts []string, expected ...string) step {
	return func(ctx context.Context, conn *pgx.Conn, number int) error {
		_, err := conn.Exec(ctx, scripts[number%len(scripts)])
		for _, code := range expected {
			if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == code {
				return nil
			}
		}
		return err
	}
}

func upsert(ctx context.Context, conn *pgx.Conn, number int) error {
	_, err := conn.Exec(ctx, "insert into trip select ($1::int * $2::int + i) % $3::int, $1 from generate_series(1, $2) i", number, upsertRows, upsertKeys)
	return err
}

func (b *bank) verifyUpserts(conn *pgx.Conn, p *progress) {
	var last, rows, versions int
	b.must(conn.QueryRow(b.t.Context(), "select coalesce(max(version), 0), count(*), coalesce(sum(version), 0) from trip").Scan(&last, &rows, &versions))
	b.settle(p, "the upserter", last)
	kept := min(last, upsertKeys/upsertRows)
	if rows != kept*upsertRows || versions != upsertRows*kept*(2*last-kept+1)/2 {
		b.t.Fatalf("after %d upserts there are %d rows, whose versions add up to %d", last, rows, versions)
	}
}

// backUp checks a backup, unless the server is killed meanwhile, and reports whether it did.
func (b *bank) backUp() bool {
	dir := filepath.Join(filepath.Dir(b.dir), "backup")
	defer os.RemoveAll(dir)
	if exec.Command(b.binary, "backup", dir, "--dsn", b.url).Run() != nil {
		return false
	}
	if output, err := exec.Command(b.binary, "check", "--data", dir).CombinedOutput(); err != nil {
		b.t.Errorf("the backup is damaged: %v\n%s", err, output)
	}
	return true
}

// TestMixedLoad crosses every kind of work with kill -9 and rescaling, under a tight memory limit.
func TestMixedLoad(t *testing.T) {
	b, conn := openBank(t, "--memory-limit", "128MB")
	exec := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		b.must(err)
	}
	// The views are compared with the tables, so they must not answer for them.
	exec("alter database postgres set gpgo.disabled_rules = answer_from_views")
	exec("create table trip (id int, version int) with (record_key = 'id', ordering_field = 'version')")
	audits := []string{raise("(select sum(balance) from account) <> 0", "money is missing")}
	for view, query := range views {
		exec("create incremental materialized view " + view + " as " + query)
		audits = append(audits, differs(view))
	}
	exec(indexes)
	for _, query := range indexed {
		audits = append(audits, indexDiffers(query))
	}
	groups := fmt.Sprintf("select count(*) from (select from loaded, generate_series(1, %d) copy group by md5(id::text), number, copy) s", copies)
	spilling := raise(fmt.Sprintf("(%s) <> %d * (select count(*) from loaded)", groups, copies), "a spill lost groups")
	const cancelled = "set local statement_timeout = '60ms'; "
	scale := min(*mixedFor/10, 4*time.Second)
	others := []step{
		paced(scale/4, inTurn(audits)),
		paced(scale, inTurn([]string{spilling})),
		paced(scale/2, inTurn([]string{
			cancelled + spilling, cancelled + "insert into loaded select g, -1 from generate_series(1, 1e9::int) g", cancelled + "refresh materialized view paid",
		}, "57014")),
		paced(scale/8, inTurn([]string{
			"vacuum", "drop table if exists scratch; create table scratch as select * from trip",
			"alter table scratch add column if not exists note text default 'x'; create index on scratch (id)", "checkpoint", "reindex table trip",
		}, "42P01")),
	}

	random, upserter := rand.New(rand.NewPCG(2, 1)), new(progress)
	kills, backups := 0, 0
	for end := time.Now().Add(*mixedFor); time.Now().Before(end) && !t.Failed(); kills++ {
		var clients sync.WaitGroup
		for teller := range b.tellers {
			clients.Go(func() {
				b.work(&b.tellers[teller], paced(scale/100, transfer(teller, rand.New(rand.NewPCG(uint64(kills), uint64(teller))))))
			})
		}
		clients.Go(func() { b.work(&b.loader, paced(scale/2, load)) })
		clients.Go(func() { b.work(upserter, paced(scale/40, upsert)) })
		for _, other := range others {
			clients.Go(func() { b.work(new(progress), other) })
		}
		round := 2*scale + time.Duration(random.Int64N(int64(6*scale)))
		clients.Go(func() {
			if time.Sleep(round / 2); b.backUp() {
				backups++
			}
		})
		time.Sleep(round)
		b.kill()
		clients.Wait()
		b.must(conn.PgConn().Conn().Close())
		conn = b.start(1 + random.IntN(4))
		b.verify(conn)
		b.verifyUpserts(conn, upserter)
		for _, audit := range audits {
			exec(audit)
		}
	}
	b.kill()
	b.run(b.binary, "check", "--data", b.dir)
	t.Logf("%d kills and %d backups, after %v transfers, %v loads and %v upserts", kills, backups, b.tellers, b.loader, *upserter)
	if b.tellers[0].acknowledged == 0 || upserter.acknowledged == 0 {
		t.Error("the clients got nothing done")
	}
}
