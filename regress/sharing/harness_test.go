package sharing

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

// session is a connection whose failures end the test.
type session struct {
	*pgx.Conn
	t   *testing.T
	url string
}

// start runs a server with a tight memory limit, and runs a script in a superuser's session.
func start(t *testing.T, script string) session {
	t.Parallel()
	url := rig.Start(t, gpgo.Config{Segments: 2, MemoryLimit: 64 << 20, SocketDirs: []string{}})
	s := session{rig.Connect(t, url), t, url}
	s.do(script)
	return s
}

// as opens another session, which takes on a role.
func (s session) as(role string) session {
	other := session{rig.Connect(s.t, s.url), s.t, s.url}
	other.do("set role " + role)
	return other
}

func (s session) try(sql string) error { return s.PgConn().Exec(s.t.Context(), sql).Close() }

func (s session) do(sql string) {
	s.t.Helper()
	rig.Must(s.t, s.try(sql))
}

// value returns the first value of a script's last statement.
func (s session) value(sql string) (string, error) {
	results, err := s.PgConn().Exec(s.t.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0]), nil
	}
	return "", nil
}

func (s session) check(sql, want string) error {
	got, err := s.value(sql)
	if err == nil && got != want {
		return fmt.Errorf("%.200s gave %q, not %q", sql, got, want)
	}
	return err
}

func (s session) expect(sql, want string) {
	s.t.Helper()
	rig.Must(s.t, s.check(sql, want))
}

func (s session) expectFailure(sql, code string) {
	s.t.Helper()
	s.expectCode(s.try(sql), code)
}

func (s session) expectCode(err error, code string) {
	s.t.Helper()
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != code {
		s.t.Fatalf("got %v, not SQLSTATE %s", err, code)
	}
}

// begin sends a statement, and returns where its outcome will arrive.
func (s session) begin(sql string) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- s.try(sql) }()
	return outcome
}

// await returns once a query gives a value.
func (s session) await(sql, want string) {
	s.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := s.check(sql, want); err != nil; err = s.check(sql, want) {
		if time.Now().After(deadline) {
			s.t.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (s session) awaitEvent(of session, event string) {
	s.t.Helper()
	s.await(fmt.Sprint("select wait_event from pg_stat_activity where pid = ", of.PgConn().PID()), event)
}

func (s session) cancel(other session) {
	s.do(fmt.Sprintf("select pg_cancel_backend(%d)", other.PgConn().PID()))
}
