//go:build postgres

package replication

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// postgres is a server that a test may kill.
type postgres struct {
	t       *testing.T
	dir     string
	port    int
	owner   *syscall.Credential
	process *exec.Cmd
}

func startPostgres(t *testing.T) *postgres {
	dir, err := os.MkdirTemp("", "gpgo-publisher-")
	rig.Must(t, err)
	p := &postgres{t: t, dir: dir, port: freePort(t)}
	if os.Geteuid() == 0 { // as which PostgreSQL refuses to run
		nobody, err := user.Lookup("nobody")
		rig.Must(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
		rig.Must(t, os.Chown(dir, uid, uid))
	}
	t.Cleanup(func() {
		p.kill()
		rig.Must(t, os.RemoveAll(dir))
	})
	if out, err := p.command("initdb", "--username", "postgres", "--encoding", "UTF8", "--locale", "C", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v: %s", err, out)
	}
	rules := "host all guarded 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n"
	rig.Must(t, os.WriteFile(filepath.Join(dir, "pg_hba.conf"), []byte(rules), 0o644))
	p.start()
	return p
}

// freePort avoids the ports of outgoing connections, one of which could take it while the server is down.
func freePort(t *testing.T) int {
	for range 100 {
		port := 10000 + rand.IntN(10000)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			rig.Must(t, listener.Close())
			return port
		}
	}
	t.Fatal("found no free port")
	return 0
}

func (p *postgres) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(os.Getenv("PG_BIN"), program), append([]string{"-D", p.dir}, args...)...)
	cmd.Dir = p.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

func (p *postgres) start() {
	p.process = p.command("postgres", "-p", strconv.Itoa(p.port), "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=",
		"-c", "wal_level=logical", "-c", "max_replication_slots=50", "-c", "max_wal_senders=50", "-c", "fsync=off", "-c", "timezone=UTC",
		"-c", "logical_decoding_work_mem=64kB", "-c", "max_prepared_transactions=2")
	rig.Must(p.t, p.process.Start())
	eventually(p.t, "PostgreSQL starts", func() error {
		conn, err := pgconn.Connect(p.t.Context(), p.address("postgres"))
		if err != nil {
			return err
		}
		return conn.Close(p.t.Context())
	})
}

// kill has every process exit at once, so that the next start recovers from the log.
func (p *postgres) kill() {
	if p.process != nil {
		rig.Must(p.t, p.process.Process.Signal(syscall.SIGQUIT))
		_ = p.process.Wait() // it need not exit well
		p.process = nil
	}
}

func (p *postgres) address(database string) string {
	return fmt.Sprintf("host=127.0.0.1 port=%d user=postgres dbname=%s", p.port, database)
}

func eventually(t *testing.T, what string, try func() error) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatalf("%s: %v", what, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// side is a connection to either server.
type side struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func connect(t *testing.T, address string) side {
	conn, err := pgconn.Connect(t.Context(), address)
	rig.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return side{t, conn}
}

// try returns the rows of the last statement, each with bars between its values.
func (s side) try(sql string) (rows []string, _ error) {
	results, err := s.conn.Exec(context.Background(), sql).ReadAll()
	if err != nil || len(results) == 0 {
		return nil, err
	}
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return rows, nil
}

// run sends each text as a transaction of its own, and returns the lines of the last one's rows.
func (s side) run(texts ...string) (lines string) {
	s.t.Helper()
	for _, sql := range texts {
		rows, err := s.try(sql)
		if err != nil {
			s.t.Fatalf("%.500s: %v", sql, err)
		}
		lines = strings.Join(rows, "\n")
	}
	return lines
}

func (s side) expect(sql, want string) {
	s.t.Helper()
	if got := s.run(sql); got != want {
		s.t.Fatalf("%s gave\n%s\nwant\n%s", sql, got, want)
	}
}

func (s side) await(sql, want string) {
	s.t.Helper()
	eventually(s.t, sql, func() error {
		rows, err := s.try(sql)
		if got := strings.Join(rows, "\n"); err == nil && got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return err
	})
}

func (s side) fails(sql, code string) {
	s.t.Helper()
	_, err := s.try(sql)
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != code {
		s.t.Fatalf("%s gave %v, want %s", sql, err, code)
	}
}

// pair is a database at the source, and a server that is to follow it with a subscription named sub.
type pair struct {
	t               *testing.T
	source, replica side
	address, url    string
	slot            string
	version         int
}

var databases atomic.Int64

func (p *postgres) newPair(t *testing.T) *pair {
	name := fmt.Sprint("test", databases.Add(1))
	connect(t, p.address("postgres")).run("CREATE DATABASE " + name)
	x := &pair{t: t, address: p.address(name), slot: name, url: rig.Start(t, gpgo.Config{Segments: 3, SocketDirs: []string{}})}
	x.source, x.replica = connect(t, x.address), connect(t, x.url)
	x.version, _ = strconv.Atoi(x.source.run("SELECT current_setting('server_version_num')::int / 10000"))
	return x
}

// subscribe follows the publication pub. Each option starts with a comma.
func (x *pair) subscribe(options string) {
	x.t.Helper()
	x.replica.run(fmt.Sprintf("CREATE SUBSCRIPTION sub CONNECTION '%s' PUBLICATION pub WITH (slot_name = %s%s)", x.address, x.slot, options))
}

// mirror runs a script at the source, publishes all its tables and waits for their copies.
func (x *pair) mirror(script string) {
	x.t.Helper()
	x.source.run(script, "CREATE PUBLICATION pub FOR ALL TABLES")
	x.subscribe(", create_tables = true")
	x.settle()
}

// settle waits until all that the source has committed is applied.
func (x *pair) settle() {
	x.t.Helper()
	end := x.source.run("SELECT pg_current_wal_flush_lsn()")
	x.replica.await(fmt.Sprintf("SELECT CASE WHEN state = 'streaming' AND applied_lsn >= '%s' THEN 'done' ELSE s::text END FROM gpgo_subscriptions s", end), "done")
}

// differences compares the rows of some tables or subqueries on both sides.
func differences(source, replica side, relations ...string) error {
	for _, relation := range relations {
		query := "SELECT whole::text FROM " + relation + " whole"
		want, sourceErr := source.try(query)
		got, replicaErr := replica.try(query)
		if err := errors.Join(sourceErr, replicaErr); err != nil {
			return err
		}
		slices.Sort(want)
		slices.Sort(got)
		for i := range max(len(want), len(got)) {
			if i == min(len(want), len(got)) || want[i] != got[i] {
				return fmt.Errorf("%s has %d rows for %d, and %.300s for %.300s", relation, len(got), len(want), fmt.Sprint(got[i:]), fmt.Sprint(want[i:]))
			}
		}
	}
	return nil
}

// expectSame waits for some relations to be equal on both sides.
func (x *pair) expectSame(relations ...string) {
	x.t.Helper()
	eventually(x.t, "the sides differ", func() error {
		if err := differences(x.source, x.replica, relations...); err != nil {
			return fmt.Errorf("%w; status: %s", err, x.replica.run("TABLE gpgo_subscriptions"))
		}
		return nil
	})
}

// expectStop waits for an error whose text matches a pattern of LIKE, and returns its hint.
func (x *pair) expectStop(pattern string) (hint string) {
	x.t.Helper()
	x.replica.await(fmt.Sprintf("SELECT CASE WHEN state = 'stopped' AND last_error LIKE '%s' THEN 'so' ELSE s::text END FROM gpgo_subscriptions s", pattern), "so")
	return x.replica.run("SELECT last_error_hint FROM gpgo_subscriptions")
}

// whileDisabled has the source's transactions arrive as one batch.
func (x *pair) whileDisabled(transactions ...string) {
	x.t.Helper()
	x.replica.run("ALTER SUBSCRIPTION sub DISABLE")
	x.source.run(transactions...)
	x.replica.run("ALTER SUBSCRIPTION sub ENABLE")
}

const resync = "ALTER SUBSCRIPTION sub REFRESH PUBLICATION WITH (resync = true)"

// runAll gives each scenario a pair of its own on one PostgreSQL.
func runAll(t *testing.T, scenarios map[string]func(*pair)) {
	server := startPostgres(t)
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(server.newPair(t))
		})
	}
}
