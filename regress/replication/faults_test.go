//go:build postgres

package replication

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/regress/rig"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the transactions and the faults")
	faults = flag.Int("faults", rig.Scale(30, 200), "number of kills and cut connections")
)

// Every transaction keeps the balances' sum at zero, and adds as much to the counter as it adds rows to the journal.
const (
	bank = `CREATE TABLE accounts (id int PRIMARY KEY, balance int, name varchar(10), doc text);
		INSERT INTO accounts SELECT g, 0, g, CASE WHEN g % 50 = 0 THEN ` + large + ` END FROM generate_series(0, 1999) g;
		CREATE TABLE counter (id int PRIMARY KEY, n int); INSERT INTO counter VALUES (1, 0);
		CREATE TABLE journal (kind int, amount int); ALTER TABLE journal REPLICA IDENTITY FULL;
		CREATE PUBLICATION pub FOR ALL TABLES`
	invariant = "SELECT coalesce((SELECT sum(balance) FROM accounts), 0), coalesce((SELECT sum(n) FROM counter), 0) - (SELECT count(*) FROM journal)"
	totals    = "SELECT id % 7 AS k, count(*), sum(balance) FROM accounts GROUP BY 1"
	kinds     = "SELECT kind, count(*), sum(amount) FROM journal JOIN accounts ON accounts.id = journal.amount GROUP BY 1"
)

// workload makes the source's transactions. One may fail, as when a kill has lost an earlier one.
type workload struct {
	random *rand.Rand
	// changes counts those of the schema. Only one workload makes them, or it could narrow what another has widened.
	changes      *atomic.Int64
	altersSchema bool
}

func (w *workload) next() string {
	r := w.random
	account := func() string { return fmt.Sprintf("(SELECT min(id) FROM accounts WHERE id >= %d)", r.IntN(1000)) }
	switch n := r.IntN(400); {
	case n < 5 && w.altersSchema:
		return w.schemaChange()
	case n < 7:
		return "TRUNCATE journal; UPDATE counter SET n = 0"
	case n < 10:
		return "UPDATE accounts SET balance = balance + 1; UPDATE accounts SET balance = balance - (SELECT count(*) FROM accounts) WHERE id = " + account()
	case n < 40:
		return fmt.Sprintf("UPDATE accounts SET id = %d WHERE id = %s", r.IntN(4000), account())
	case n < 80:
		return fmt.Sprintf(`WITH gone AS (DELETE FROM journal WHERE ctid IN (SELECT ctid FROM journal WHERE kind IS NOT DISTINCT FROM nullif(%d, 0) LIMIT 3) RETURNING 1)
			UPDATE counter SET n = n - (SELECT count(*) FROM gone)`, r.IntN(3))
	case n < 100:
		table := fmt.Sprint("joined", r.Int64N(w.changes.Load()+1))
		return fmt.Sprintf("INSERT INTO %s VALUES (%d) ON CONFLICT DO NOTHING; DELETE FROM %[1]s WHERE id = %[3]d", table, r.IntN(99), r.IntN(99))
	}
	amount := r.IntN(5)
	return fmt.Sprintf(`UPDATE accounts SET balance = balance - %d WHERE id = %s; INSERT INTO journal (kind, amount) VALUES (nullif(%d, 0), %[1]d);
		UPDATE accounts SET balance = balance + %[1]d WHERE id = %[4]s; UPDATE counter SET n = n + 1`, amount, account(), r.IntN(3), account())
}

func (w *workload) schemaChange() string {
	number := w.changes.Add(1)
	table := []string{"accounts", "journal", "counter"}[w.random.IntN(3)]
	switch w.random.IntN(6) {
	case 0:
		return fmt.Sprintf("ALTER TABLE %s ADD c%d int DEFAULT %[2]d", table, number)
	case 1:
		return fmt.Sprintf("ALTER TABLE %s ADD c%d int DEFAULT (random() * 3)::int", table, number)
	case 2:
		return fmt.Sprintf("ALTER TABLE accounts ALTER name TYPE varchar(%d); UPDATE accounts SET name = repeat('n', %[1]d) WHERE id < 9", 10+number)
	case 3:
		return fmt.Sprintf("ALTER TABLE counter ALTER n TYPE numeric(%d)", 12+number)
	}
	return fmt.Sprintf("CREATE TABLE joined%d (id int PRIMARY KEY); INSERT INTO joined%[1]d SELECT generate_series(1, 50)", number)
}

// cutter passes connections on to a port, until it cuts them all.
type cutter struct {
	listener net.Listener
	// fuse counts down the bytes until the next cut, if it is positive.
	fuse  atomic.Int64
	conns sync.Map
}

func startCutter(t *testing.T, port int) *cutter {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &cutter{listener: listener}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
			if err != nil {
				_ = near.Close()
				continue
			}
			go c.pass(near, far)
			go c.pass(far, near)
		}
	}()
	return c
}

func (c *cutter) pass(to, from net.Conn) {
	c.conns.Store(to, nil)
	defer c.conns.Delete(to)
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
		if left := c.fuse.Add(-int64(n)); left <= 0 && left > -int64(n) {
			_, _ = to.Write(buffer[:left+int64(n)]) // a part of a message
			for conn := range c.conns.Range {
				_ = conn.(net.Conn).Close()
			}
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// keepDoing calls step until stop, with a connection that it opens anew whenever it is lost.
func keepDoing(t *testing.T, address func() string, step func(side)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var done sync.WaitGroup
	done.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if conn, err := pgconn.Connect(ctx, address()); err == nil {
				for ; ctx.Err() == nil && !conn.IsClosed(); time.Sleep(2 * time.Millisecond) {
					step(side{t, conn})
				}
				_ = conn.Close(context.Background())
			}
		}
	})
	stop = func() {
		cancel()
		done.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func activity(t *testing.T, server *postgres) string {
	s := connect(t, server.address("postgres"))
	defer s.conn.Close(t.Context())
	return s.run("SELECT application_name, state, wait_event, left(query, 60) FROM pg_stat_activity WHERE datname IS NOT NULL")
}

func TestFaultsLoseNothingOnPostgres(t *testing.T) {
	server, dir := startPostgres(t), t.TempDir()
	random := rand.New(rand.NewPCG(*seed, 0))
	connect(t, server.address("postgres")).run(bank)
	proxy := startCutter(t, server.port)
	var child atomic.Pointer[rig.Child]
	child.Store(rig.StartChild(t, dir, 3))
	connect(t, child.Load().URL).run(
		fmt.Sprintf("CREATE SUBSCRIPTION sub CONNECTION 'postgres://postgres@%s/postgres' PUBLICATION pub WITH (create_tables, enabled = false)", proxy.listener.Addr()),
		"CREATE INCREMENTAL MATERIALIZED VIEW totals AS "+totals, "CREATE INCREMENTAL MATERIALIZED VIEW kinds AS "+kinds)
	proxy.fuse.Store(100_000) // which is within the first copy
	connect(t, child.Load().URL).run("ALTER SUBSCRIPTION sub ENABLE")

	var stops []func()
	changes := new(atomic.Int64)
	for i := range uint64(2) {
		w := &workload{random: rand.New(rand.NewPCG(*seed, i+1)), changes: changes, altersSchema: i == 0}
		stops = append(stops, keepDoing(t, func() string { return server.address("postgres") }, func(s side) { _, _ = s.try(w.next()) }))
	}
	var checks atomic.Int64
	stops = append(stops, keepDoing(t, func() string { return child.Load().URL }, func(s side) {
		rows, err := s.try(invariant + ", coalesce((SELECT sum(sum) FROM totals), 0)")
		if err == nil && rows[0] != "0|0|0" {
			t.Errorf("a reader saw %s", rows[0])
		} else if err == nil {
			checks.Add(1)
		}
	}))

	for range *faults {
		time.Sleep(time.Duration(random.IntN(900)) * time.Millisecond)
		switch random.IntN(5) {
		case 0:
			server.kill()
			server.start()
		case 1, 2:
			child.Load().Kill()
			child.Store(rig.StartChild(t, dir, 1+random.IntN(4)))
		default:
			proxy.fuse.Store(1 + random.Int64N(20_000))
			lit := time.Now()
			eventually(t, "the connection is cut", func() error {
				if time.Since(lit) > 30*time.Second {
					t.Fatalf("nothing passes, and the source does:\n%s", activity(t, server))
				}
				if proxy.fuse.Load() > 0 {
					return errors.New("too little has passed")
				}
				return nil
			})
		}
	}
	for _, stop := range stops {
		stop()
	}

	x := &pair{t: t, source: connect(t, server.address("postgres")), replica: connect(t, child.Load().URL)}
	x.source.expect(invariant, "0|0")
	x.source.run("CREATE VIEW totals AS "+totals, "CREATE VIEW kinds AS "+kinds)
	tables := strings.Fields(x.source.run("SELECT tablename FROM pg_publication_tables"))
	x.expectSame(append(tables, "totals", "kinds")...)
	if checks.Load() == 0 {
		t.Error("the reader never got an answer")
	}
	t.Logf("%d tables, %d checks", len(tables), checks.Load())
}
