package isolation

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

var rewrite = flag.Bool("rewrite", false, "make the expected output that of the server")

// server is what the specs run on.
type server struct {
	url string
	// settle is how long a wait must last to count, since PostgreSQL finds a deadlock only after a while.
	settle time.Duration
}

func TestOnPostgres(t *testing.T) {
	url := os.Getenv("GPGO_TEST_POSTGRES")
	if url == "" {
		t.Skip("make test-postgres runs this")
	}
	runSpecs(t, server{url + " deadlock_timeout=10ms", 100 * time.Millisecond}, func(name string) bool { return !strings.HasPrefix(name, "gpgo_") })
}

func runSpecs(t *testing.T, s server, chosen func(name string) bool) {
	paths, err := filepath.Glob("specs/*.spec")
	rig.Must(t, err)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".spec")
		if !chosen(name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			spec, err := os.ReadFile(path)
			rig.Must(t, err)
			var got []string
			for _, text := range strings.Split("\n"+string(spec), "\n== ")[1:] {
				got = append(got, s.run(t, text))
			}
			expectedPath := filepath.Join("expected", name+".out")
			if *rewrite {
				rig.Must(t, os.WriteFile(expectedPath, []byte(strings.Join(got, "\n")), 0o644))
			}
			expected, err := os.ReadFile(expectedPath)
			rig.Must(t, err)
			want := strings.Split(strings.ReplaceAll(string(expected), "\n\n", "\n\x00"), "\x00")
			if len(want) != len(got) {
				t.Fatalf("%d scenarios, and output for %d", len(got), len(want))
			}
			for i := range got {
				if got[i] != want[i] {
					t.Errorf("got\n%s\nwant\n%s", got[i], want[i])
				}
			}
		})
	}
}

type session struct {
	name string
	conn *pgconn.PgConn
	// result gets the output of the step under way, and is nil between steps.
	result chan string
}

type scenario struct {
	server
	t        *testing.T
	ctx      context.Context
	monitor  *pgconn.PgConn
	sessions []*session
	out      strings.Builder
}

func (s server) run(t *testing.T, text string) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c := &scenario{server: s, t: t, ctx: ctx}
	c.monitor = c.connect()
	defer c.monitor.Close(ctx)
	rig.Must(t, c.monitor.Exec(ctx, "drop schema if exists isolation cascade; create schema isolation").Close())

	title, steps, _ := strings.Cut(strings.TrimSpace(text), "\n")
	fmt.Fprintln(&c.out, "==", title)
	for step := range strings.SplitSeq(steps, "\n") {
		name, sql, _ := strings.Cut(step, ": ")
		current := c.session(name)
		if current.result != nil {
			t.Fatalf("%s is still waiting at %q, after\n%s", name, step, &c.out)
		}
		result := make(chan string, 1)
		current.result = result
		go func() { result <- describe(current.conn.Exec(ctx, sql).ReadAll()) }()
		fmt.Fprintln(&c.out, step)
		if !c.await(current, "") {
			fmt.Fprintln(&c.out, "    waiting")
		}
		for _, other := range c.sessions {
			if other.result != nil {
				c.await(other, other.name+" goes on\n")
			}
		}
	}
	for _, s := range c.sessions {
		if s.result != nil {
			t.Fatalf("%s is left waiting, after\n%s", s.name, &c.out)
		}
		rig.Must(t, s.conn.Close(ctx))
	}
	return c.out.String()
}

func (c *scenario) connect() *pgconn.PgConn {
	conn, err := pgconn.Connect(c.ctx, c.url)
	rig.Must(c.t, err)
	rig.Must(c.t, conn.Exec(c.ctx, "set search_path = isolation").Close())
	return conn
}

func (c *scenario) session(name string) *session {
	at := slices.IndexFunc(c.sessions, func(s *session) bool { return s.name == name })
	if at < 0 {
		at, c.sessions = len(c.sessions), append(c.sessions, &session{name: name, conn: c.connect()})
	}
	return c.sessions[at]
}

// await prints the result of a session's step and reports true, unless it waits for a lock.
func (c *scenario) await(s *session, heading string) bool {
	for pause := time.Millisecond; ; pause = time.Millisecond {
		if c.blocked(s) {
			pause = c.settle
		}
		select {
		case text := <-s.result:
			c.out.WriteString(heading + text)
			s.result = nil
			return true
		case <-time.After(pause):
		}
		if pause == c.settle && c.blocked(s) {
			return false
		}
	}
}

func (c *scenario) blocked(s *session) bool {
	results, err := c.monitor.Exec(c.ctx, fmt.Sprintf("select pg_blocking_pids(%d)", s.conn.PID())).ReadAll()
	rig.Must(c.t, err)
	return string(results[0].Rows[0][0]) != "{}"
}

// describe prints rows in sorted order, the tags of changes, and an error's SQLSTATE.
func describe(results []*pgconn.Result, err error) string {
	var lines []string
	for _, r := range results {
		first := len(lines)
		for _, row := range r.Rows {
			lines = append(lines, "    "+string(bytes.Join(row, []byte("|")))+"\n")
		}
		slices.Sort(lines[first:])
		if tag := r.CommandTag; tag.Select() && len(r.Rows) == 0 || tag.Update() || tag.Delete() || tag.Insert() || tag.String() == "ROLLBACK" {
			lines = append(lines, "    "+tag.String()+"\n")
		}
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		lines = append(lines, "    ERROR "+failure.Code+"\n")
	} else if err != nil {
		lines = append(lines, "    "+err.Error()+"\n")
	}
	return strings.Join(lines, "")
}

func TestSpecs(t *testing.T) {
	s, err := gpgo.Start(gpgo.Config{Segments: 3})
	rig.Must(t, err)
	runSpecs(t, server{s.URL(), 0}, func(name string) bool { return !*rewrite || strings.HasPrefix(name, "gpgo_") })
	rig.Must(t, s.Close())
}
