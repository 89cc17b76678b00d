package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

// session is a connection, and a directory for which $DIR stands in its statements and results.
type session struct {
	*pgconn.PgConn
	t            *testing.T
	url          string
	dir, dataDir string
	notices      *[]string
}

// start runs a server with a tight memory limit.
func start(t *testing.T) session {
	t.Parallel()
	return startAlone(t)
}

func startAlone(t *testing.T) session {
	s := session{t: t, dir: t.TempDir(), dataDir: t.TempDir()}
	s.url = rig.Start(t, gpgo.Config{Dir: s.dataDir, Segments: 3, MemoryLimit: 256 << 20, SocketDirs: []string{}})
	return s.as("postgres")
}

// as opens another session, which takes on a role.
func (s session) as(role string) session {
	config, err := pgconn.ParseConfig(s.url)
	rig.Must(s.t, err)
	notices := new([]string)
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { *notices = append(*notices, n.Message) }
	s.notices = notices
	s.PgConn, err = pgconn.ConnectConfig(s.t.Context(), config)
	rig.Must(s.t, err)
	s.t.Cleanup(func() { _ = s.Conn().Close() })
	s.do("set timezone = 'UTC'; set role " + role)
	return s
}

// rows returns those of a script's last statement, with bars between values and semicolons between rows.
func (s session) rows(sql string) (string, error) {
	*s.notices = nil
	results, err := s.Exec(s.t.Context(), strings.ReplaceAll(sql, "$DIR", s.dir)).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, string(bytes.Join(row, []byte("|"))))
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), s.dir, "$DIR"), nil
}

func (s session) do(sql string) string {
	s.t.Helper()
	got, err := s.rows(sql)
	if err != nil {
		s.t.Fatalf("%s: %s", sql, inFull(err))
	}
	return got
}

func (s session) expect(sql, want string) {
	s.t.Helper()
	if got, err := s.rows(sql); err != nil || got != want {
		s.t.Errorf("%s\ngot  %s %s\nwant %s", sql, got, inFull(err), want)
	}
}

// expectSame compares two queries as multisets of their rows' texts.
func (s session) expectSame(query, reference string) {
	s.t.Helper()
	const digest = "select count(*), sum(hashtext(q::text)::bigint) from (%s) q"
	s.expect(fmt.Sprintf(digest, query), s.do(fmt.Sprintf(digest, reference)))
}

// refuse expects an error whose code, message, detail, hint or context has each of the given parts.
func (s session) refuse(sql string, parts ...string) {
	s.t.Helper()
	got, err := s.rows(sql)
	text := strings.ReplaceAll(inFull(err), s.dir, "$DIR")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%s\ngot  %.200s %s\nwant an error with %s", sql, got, text, part)
		}
	}
}

func (s session) expectNotice(want string) {
	s.t.Helper()
	if got := strings.Join(*s.notices, "; "); !strings.Contains(got, want) {
		s.t.Errorf("the notices are %q, and lack %q", got, want)
	}
}

func inFull(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.Join([]string{e.Code, e.Message, e.Detail, e.Hint, e.Where}, " / ")
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func (s session) write(name, content string) {
	path := filepath.Join(s.dir, name)
	rig.Must(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Must(s.t, os.WriteFile(path, []byte(content), 0o644))
}

func (s session) read(name string) string {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	rig.Must(s.t, err)
	return string(content)
}

// entries lists the files and folders below a folder, hidden ones too.
func (s session) entries(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(filepath.Join(s.dir, folder)), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && name != "." {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// lines returns the rows that a function makes of the numbers from 1 to n.
func lines(n int, row func(i int) string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

const columnsOfT = "select string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' order by attnum) from pg_attribute where attrelid = 't'::regclass and attnum > 0"
