package crash

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	accounts = 200
	tellers  = 3
	loadRows = 20_000
)

// progress is how far a client has got. Its commits are numbered from one, so
// the server must have all up to acknowledged, and at most one more.
type progress struct{ acknowledged int }

type bank struct {
	t           *testing.T
	binary, dir string
	flags       []string
	url         string
	server      *exec.Cmd
	log         strings.Builder
	tellers     [tellers]progress
	loader      progress
	poster      progress
}

func (b *bank) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bank) start(segments int) *pgx.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.must(err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	b.must(listener.Close())
	b.log.Reset()
	b.server = exec.CommandContext(b.t.Context(), b.binary, append([]string{"serve", "--data", b.dir, "--port", port, "--segments", strconv.Itoa(segments)}, b.flags...)...)
	b.server.Stderr = &b.log
	b.must(b.server.Start())
	b.url = "host=127.0.0.1 user=postgres sslmode=disable port=" + port
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		conn, err := pgx.Connect(b.t.Context(), b.url)
		if err == nil {
			return conn
		}
		if time.Now().After(deadline) {
			b.kill()
			b.t.Fatalf("the server did not start: %v\n%s", err, &b.log)
		}
	}
}

func (b *bank) kill() {
	b.must(b.server.Process.Kill())
	if err := b.server.Wait(); b.server.ProcessState.Exited() {
		b.t.Fatalf("the server had stopped by itself: %v\n%s", err, &b.log)
	}
}

// step is one commit of a client.
type step func(ctx context.Context, conn *pgx.Conn, number int) error

// work repeats a step until the server is gone. An error from the server means that nothing committed.
func (b *bank) work(p *progress, step step) {
	ctx := b.t.Context()
	conn, err := pgx.Connect(ctx, b.url)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	for {
		err := step(ctx, conn, p.acknowledged+1)
		switch failure, fromServer := errors.AsType[*pgconn.PgError](err); {
		case err == nil:
			p.acknowledged++
		case !fromServer:
			return
		case failure.Code != "40P01":
			b.t.Error(err, failure.Detail)
			return
		}
	}
}

func transfer(teller int, random *rand.Rand) step {
	return func(ctx context.Context, conn *pgx.Conn, number int) error {
		from, to, amount := random.IntN(accounts), random.IntN(accounts), random.IntN(100)
		batch := new(pgx.Batch)
		batch.Queue("update account set balance = balance - $1 where id = $2", amount, from)
		batch.Queue("insert into transfer values ($1, $2, $3, $4, $5)", teller, number, from, to, amount)
		batch.Queue("update account set balance = balance + $1 where id = $2", amount, to)
		return conn.SendBatch(ctx, batch).Close()
	}
}

// load adds a numbered set of rows, and in the same transaction deletes the one before the last.
func load(ctx context.Context, conn *pgx.Conn, number int) error {
	var rows strings.Builder
	for i := range loadRows {
		fmt.Fprintf(&rows, "%d\t%d\n", i, number)
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := conn.PgConn().CopyFrom(ctx, strings.NewReader(rows.String()), "copy loaded from stdin"); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "delete from loaded where number = $1", number-2)
		return err
	})
}

// postings has a procedure that commits twice, and triggers that keep a journal at once and a total at the commit.
const postings = `
	create table posting (number int, half int);
	create table journal (number int, half int);
	create table posted as select 0::bigint as total;
	create function journal() returns trigger language plpgsql as $$ begin insert into journal table added; return null; end $$;
	create function add_up() returns trigger language plpgsql as $$ begin update posted set total = total + new.number; return null; end $$;
	create trigger journal after insert on posting referencing new table added execute function journal();
	create constraint trigger add_up after insert on posting initially deferred for each row execute function add_up();
	create procedure post(n int) language plpgsql as $$
	begin
		insert into posting select n, 1 where not exists (select from posting where number = n);
		commit;
		insert into posting values (n, -1);
		rollback;
		insert into posting values (n, 2);
	end $$`

func post(ctx context.Context, conn *pgx.Conn, number int) error {
	_, err := conn.Exec(ctx, fmt.Sprintf("call post(%d)", number))
	return err
}

func (b *bank) verifyPostings(conn *pgx.Conn) {
	var last, firsts, seconds, undone int
	var journaled, added bool
	b.must(conn.QueryRow(b.t.Context(), `
		select coalesce(max(number) filter (where half = 2), 0), count(*) filter (where half = 1), count(*) filter (where half = 2),
			count(*) filter (where half < 0), coalesce(sum(number), 0) = (table posted),
			not exists ((table posting except all table journal) union all (table journal except all table posting))
		from posting`).Scan(&last, &firsts, &seconds, &undone, &added, &journaled))
	b.settle(&b.poster, "the poster", last)
	// A call that was killed may have committed its first half.
	if seconds != last || firsts != last && firsts != last+1 || undone > 0 {
		b.t.Fatalf("%d calls left %d first halves, %d second ones and %d that were rolled back", last, firsts, seconds, undone)
	}
	if !added || !journaled {
		b.t.Fatalf("triggers' writes disagree with the postings: total %t, journal %t", added, journaled)
	}
}

func tidy(ctx context.Context, conn *pgx.Conn, number int) error {
	time.Sleep(20 * time.Millisecond)
	_, err := conn.Exec(ctx, []string{"checkpoint", "vacuum"}[number%2])
	return err
}

// settle checks the last commit that the server has of a client's, and goes on from it.
func (b *bank) settle(p *progress, who string, last int) {
	if last != p.acknowledged && last != p.acknowledged+1 {
		b.t.Fatalf("%s had %d commits acknowledged, and the server has %d", who, p.acknowledged, last)
	}
	p.acknowledged = last
}

func (b *bank) verify(conn *pgx.Conn) {
	scan := func(query string, into ...any) { b.must(conn.QueryRow(b.t.Context(), query).Scan(into...)) }
	var last, count, wrong int
	for teller := range b.tellers {
		scan(fmt.Sprintf("select coalesce(max(number), 0), count(*) from transfer where teller = %d", teller), &last, &count)
		if b.settle(&b.tellers[teller], "a teller", last); count != last {
			b.t.Fatalf("teller %d has %d of its %d transfers", teller, count, last)
		}
	}
	scan(`select count(*), count(*) filter (where balance <>
		(select coalesce(sum(amount), 0) from transfer where payee = id) - (select coalesce(sum(amount), 0) from transfer where payer = id))
		from account`, &count, &wrong)
	if count != accounts || wrong > 0 {
		b.t.Fatalf("%d of %d accounts disagree with the transfers", wrong, count)
	}
	scan("select coalesce(max(number), 0), count(*) from loaded", &last, &count)
	if b.settle(&b.loader, "the loader", last); count != min(last, 2)*loadRows {
		b.t.Fatalf("%d rows after %d loads", count, last)
	}
}

func openBank(t *testing.T, flags ...string) (*bank, *pgx.Conn) {
	b := &bank{t: t, flags: flags, binary: filepath.Join(t.TempDir(), "gpgo"), dir: filepath.Join(t.TempDir(), "data")}
	b.run("go", "build", "-o", b.binary, "github.com/gpgo/gpgo/cmd/gpgo")
	conn := b.start(2)
	_, err := conn.Exec(t.Context(), fmt.Sprintf(`
		create table account (id int primary key, balance bigint not null);
		insert into account select generate_series(0, %d), 0;
		create table transfer (teller int, number int, payer int references account, payee int, amount int, primary key (number, teller));
		create table loaded (id int, number int)`, accounts-1))
	b.must(err)
	return b, conn
}

func TestKillUnderTransfersAndLoads(t *testing.T) {
	kills := 5
	if os.Getenv("GPGO_TEST_LONG") != "" {
		kills = 100
	}
	b, conn := openBank(t)
	_, err := conn.Exec(t.Context(), postings)
	b.must(err)
	random := rand.New(rand.NewPCG(1, 1))
	for range kills {
		var clients sync.WaitGroup
		for teller := range b.tellers {
			step := transfer(teller, rand.New(rand.NewPCG(random.Uint64(), 1)))
			clients.Go(func() { b.work(&b.tellers[teller], step) })
		}
		clients.Go(func() { b.work(&b.loader, load) })
		clients.Go(func() { b.work(&b.poster, post) })
		clients.Go(func() { b.work(new(progress), tidy) })
		time.Sleep(time.Duration(50+random.IntN(400)) * time.Millisecond)
		b.kill()
		clients.Wait()
		b.must(conn.PgConn().Conn().Close())
		conn = b.start(1 + random.IntN(4))
		b.verify(conn)
		b.verifyPostings(conn)
	}
	b.kill()
	b.run(b.binary, "check", "--data", b.dir)
	t.Logf("%d kills, after %v transfers and %v loads", kills, b.tellers, b.loader)
	if b.tellers[0].acknowledged == 0 || b.loader.acknowledged == 0 || b.poster.acknowledged == 0 {
		t.Error("the clients got nothing done")
	}
}

func (b *bank) run(program string, args ...string) {
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		b.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}
