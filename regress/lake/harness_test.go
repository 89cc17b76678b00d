package lake

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// server is a gpgo in the test's process, and a superuser's session in it.
type server struct {
	session
	*gpgo.Server
	dataDir string
}

// session is a connection, and a directory for which $DIR stands in its statements and results.
type session struct {
	t    *testing.T
	conn *pgconn.PgConn
	dir  string
}

func start(t *testing.T) *server { return startIn(t, t.TempDir(), t.TempDir()) }

func startIn(t *testing.T, dataDir, dir string) *server {
	s := &server{dataDir: dataDir, session: session{t: t, dir: dir}}
	s.open()
	t.Cleanup(func() { rig.Must(t, s.Close()) })
	return s
}

func (s *server) open() {
	var err error
	s.Server, err = gpgo.Start(gpgo.Config{Dir: s.dataDir, Segments: 3, MemoryLimit: 2 << 30, SocketDirs: []string{}, HTTP: "127.0.0.1:0"})
	rig.Must(s.t, err)
	s.session = s.as("postgres")
}

func (s *server) restart() {
	rig.Must(s.t, s.Close())
	s.open()
}

// as opens another session, which takes on a role.
func (s *server) as(role string) session {
	other := connect(s.t, s.URL(), s.dir)
	other.do("set role " + role)
	return other
}

func connect(t *testing.T, url, dir string) session {
	s := session{t: t, conn: rig.Connect(t, url).PgConn(), dir: dir}
	s.do("set timezone = 'UTC'")
	return s
}

// useS3 gives every role the keys for a server.
func (s session) useS3(endpoint string) {
	s.do(`create server lake foreign data wrapper s3 options (endpoint '%s', region 'us-east-1');
		create user mapping for public server lake options (access_key_id '%s', secret_access_key '%s')`, endpoint, rig.S3KeyID, rig.S3SecretKey)
}

func (s session) query(sql string) ([][][]byte, error) {
	results, err := s.conn.Exec(s.t.Context(), strings.ReplaceAll(sql, "$DIR", s.dir)).ReadAll()
	if err != nil {
		return nil, err
	}
	return results[len(results)-1].Rows, nil
}

// try returns the rows of a script's last statement, with bars between values and semicolons between rows.
func (s session) try(sql string) (string, error) {
	rows, err := s.query(sql)
	lines := sliceutil.Map(rows, func(row [][]byte) string { return string(bytes.Join(row, []byte("|"))) })
	return strings.ReplaceAll(strings.Join(lines, "; "), s.dir, "$DIR"), err
}

// do is try for a script that must succeed. It is a format only if there are arguments.
func (s session) do(sql string, args ...any) string {
	s.t.Helper()
	if args != nil {
		sql = fmt.Sprintf(sql, args...)
	}
	got, err := s.try(sql)
	if err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
	return got
}

func (s session) expect(sql, want string) {
	s.t.Helper()
	if got, err := s.try(sql); err != nil || got != want {
		s.t.Errorf("%s\ngot  %.2000s (%v)\nwant %.2000s", sql, got, err, want)
	}
}

// refuse expects an error with a code, and with some words in its message.
func (s session) refuse(sql, code, words string) {
	s.t.Helper()
	got, err := s.try(sql)
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != code || !strings.Contains(e.Message, words) {
		s.t.Errorf("%s\ngot  %.200s (%v)\nwant an error %s with %s", sql, got, err, code, words)
	}
}

// digestOf is a query whose answer stands for a relation's rows, in any order.
func digestOf(relation string) string {
	return "select count(*), sum(hashtext(q::text)::bigint) from (select * from " + relation + ") q"
}

func (s session) expectSame(relation, reference string) {
	s.t.Helper()
	s.expect(digestOf(relation), s.do(digestOf(reference)))
}

// publish makes a table published at $DIR/NAME, only on request, and returns a relation that reads it there.
func (s session) publish(table, format string) string {
	s.t.Helper()
	s.do("alter table %s set (publish = '%s', publish_location = '$DIR/%[1]s', publish_every = '1 day')", table, format)
	s.sync(table)
	return fmt.Sprintf("read_%s('$DIR/%s')", format, table)
}

// sync commits some changes, publishes a table, and returns its metadata file.
func (s session) sync(table string, changes ...string) string {
	s.t.Helper()
	for _, change := range changes {
		s.do(change)
	}
	return s.do("select publish_table('%s')", table)
}

func (s session) snapshotOf(table string) string {
	return s.do("select snapshot from gpgo_published_tables where tablename = '%s'", table)
}

// eventually waits for a query to have an answer.
func (s session) eventually(sql, want string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, _ := s.try(sql); got == want {
			return
		}
	}
	s.expect(sql, want)
}

// files returns the sizes of those below a folder, by their paths within it.
func (s session) files(folder string) map[string]int64 {
	sizes := map[string]int64{}
	rig.Must(s.t, fs.WalkDir(os.DirFS(filepath.Join(s.dir, folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sizes[name] = info.Size()
		}
		return err
	}))
	return sizes
}

// bytesWritten returns the size of the files that a step adds to a folder.
func (s session) bytesWritten(folder string, step func()) (bytes int64) {
	before := s.files(folder)
	step()
	for name, size := range s.files(folder) {
		if _, isOld := before[name]; !isOld {
			bytes += size
		}
	}
	return bytes
}

// filesNeeded counts the Parquet files below a folder that make a query fail when they are spoilt.
func (s session) filesNeeded(folder, query string) (needed int) {
	for name := range s.files(folder) {
		if !strings.HasSuffix(name, ".parquet") || strings.HasPrefix(name, "_") {
			continue
		}
		path := filepath.Join(s.dir, folder, name)
		content, err := os.ReadFile(path)
		rig.Must(s.t, errors.Join(err, os.WriteFile(path, []byte("spoilt"), 0o644)))
		if _, err := s.try(query); err != nil {
			needed++
		}
		rig.Must(s.t, os.WriteFile(path, content, 0o644))
	}
	return needed
}

func (s session) read(path string) string {
	content, err := os.ReadFile(strings.Replace(path, "$DIR", s.dir, 1))
	rig.Must(s.t, err)
	return string(content)
}

func (s session) write(name, content string) {
	path := filepath.Join(s.dir, name)
	rig.Must(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Must(s.t, os.WriteFile(path, []byte(content), 0o644))
}

var formats = []string{"iceberg", "hudi"}

// inEachFormat runs a test on a server of its own for each.
func inEachFormat(t *testing.T, test func(s *server, format string)) {
	t.Parallel()
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			test(start(t), format)
		})
	}
}

// everyType has a column for each way in which a type is published. It is keyed, so that Hudi can have it too.
const everyType = `
	create type mood as enum ('sad', 'glad');
	create table every_type (
		id int, small smallint, big bigint, yes bool, f4 real, f8 float8, price numeric(9,2), wide numeric(30,4), free numeric,
		words text, short varchar(5), padded char(3), bytes bytea, day date, at timestamp, instant timestamptz,
		uid uuid, doc jsonb, span interval, address inet, feeling mood, counts int[], tags text[]) with (record_key = 'id');
	insert into every_type values
		(1, -32768, 9223372036854775807, true, 1.5, -2.25e100, -9999999.99, 12345678901234567890123456.7891, 1.125,
		 'zażółć', 'ab', 'x', '\x00ff', '1969-12-31', '2026-01-02 03:04:05.678901', '1999-12-31 23:59:59+00',
		 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1]}', '1 mon -2 days', '10.0.0.0/8', 'glad', '{1,NULL}', '{"a b",""}'),
		(2, 7, -1, false, 'NaN', 'Infinity', 0.01, -0.0001, -100000000000000000000,
		 repeat('é', 100), '', 'abc', '', '2038-01-19', '1900-01-01', '2262-04-12 00:00:00+00',
		 '00000000-0000-0000-0000-000000000001', 'null', '0', '::1', 'sad', '{}', '{}');
	insert into every_type (id) values (3)`

// everyTypeAsPublished is its rows in the types that they come back in.
const everyTypeAsPublished = `(select id, small, big, yes, f4, f8, price, wide, free::numeric(38,3), words, short, padded, bytes, day, at, instant,
	uid, doc, span, address, feeling, counts, tags from every_type) t`
