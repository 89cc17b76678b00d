package main

import (
	"io"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/gpgo/gpgo"
)

func output(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	mustSucceed(t, runCommand(t.Context(), &out, args...))
	return out.String()
}

func expectFailure(t *testing.T, want string, args ...string) {
	t.Helper()
	if err := runCommand(t.Context(), io.Discard, args...); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got %v, want an error with %q", args, err, want)
	}
}

// ask returns the last value that a script prints.
func ask(t *testing.T, server *gpgo.Server, script string) (value string) {
	t.Helper()
	conn := dialURL(t, server.URL())
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), script).ReadAll()
	mustSucceed(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		value = string(rows[0][0])
	}
	return value
}

func startServer(t *testing.T, config gpgo.Config) *gpgo.Server {
	t.Helper()
	config.Segments, config.SocketDirs = 2, []string{}
	server, err := gpgo.Start(config)
	mustSucceed(t, err)
	t.Cleanup(func() { mustSucceed(t, server.Close()) })
	return server
}

const (
	accounts = `create table accounts (id serial primary key, balance int, note text);
		create incremental materialized view total as select sum(balance) from accounts;
		insert into accounts (balance, note) select g, md5(g::text) from generate_series(1, 100000) g`
	summary = "select concat_ws(' ', count(*), sum(balance), (table total), (select balance from accounts where id = 77)) from accounts"
)

func expectRestored(t *testing.T, want string, args ...string) (dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "restored")
	output(t, append([]string{"restore", "--data", dir}, args...)...)
	server := startServer(t, gpgo.Config{Dir: dir})
	if got := ask(t, server, summary); got != want {
		t.Errorf("restore %v: got %s, want %s", args, got, want)
	}
	ask(t, server, "begin; insert into accounts default values; rollback") // whose sequence must be past all ids
	mustSucceed(t, server.Close())
	return dir
}

// inFolderAndS3 runs a test with an empty location of each kind.
func inFolderAndS3(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("folder", func(t *testing.T) { test(t, "file://"+filepath.Join(t.TempDir(), "archive")) })
	t.Run("S3", func(t *testing.T) {
		buckets := s3mem.New()
		mustSucceed(t, buckets.CreateBucket("backups"))
		server := httptest.NewServer(gofakes3.New(buckets).Server())
		t.Cleanup(server.Close)
		for name, value := range map[string]string{"ENDPOINT_URL_S3": server.URL, "REGION": "us-east-1", "ACCESS_KEY_ID": "key", "SECRET_ACCESS_KEY": "secret"} {
			t.Setenv("AWS_"+name, value)
		}
		test(t, "s3://backups/gpgo")
	})
}

func TestBackupsShareFiles(t *testing.T) {
	inFolderAndS3(t, func(t *testing.T, location string) {
		server := startServer(t, gpgo.Config{})
		backUp := func() (files, copied int) {
			report := output(t, "backup", location, "--dsn", server.URL())
			m := regexp.MustCompile(`up (\d+) files.*copied (\d+) files`).FindStringSubmatch(report)
			files, _ = strconv.Atoi(m[1])
			copied, _ = strconv.Atoi(m[2])
			return files, copied
		}
		expectFailure(t, "no complete backup", "restore", location, "--data", t.TempDir())
		ask(t, server, accounts)
		first := ask(t, server, summary)
		backUp()
		between := ask(t, server, "select clock_timestamp()")
		second := ask(t, server, "update accounts set balance = 0 where id = 77; "+summary)
		if files, copied := backUp(); copied > files-2 {
			t.Errorf("the second backup copied %d of %d files, although two data files were there", copied, files)
		}
		expectRestored(t, first, location, "--to-time", between)
		expectRestored(t, second, location)

		third := ask(t, server, "truncate accounts; insert into accounts (balance) values (1); "+summary)
		backUp()
		if listed := output(t, "backup", "list", location); strings.Count(listed, "\n") != 4 {
			t.Errorf("three backups are listed as\n%s", listed)
		}
		for _, step := range [][2]string{{"1d", "removed 0 backups and 0 files"}, {"1ms", "removed 2 backups and"}} {
			if got := output(t, "backup", "prune", location, "--keep", step[0]); !strings.HasPrefix(got, step[1]) {
				t.Errorf("pruning to %s: %s", step[0], got)
			}
		}
		expectRestored(t, third, location)
		expectFailure(t, "goes back only to", "restore", location, "--data", t.TempDir(), "--to-time", between)
		expectFailure(t, "has no time zone", "restore", location, "--data", t.TempDir(), "--to-time", "2026-03-01 14:30")
		expectFailure(t, "another data directory", "backup", location, "--dsn", startServer(t, gpgo.Config{}).URL())
	})
}

func TestRestoreAnyMoment(t *testing.T) {
	inFolderAndS3(t, func(t *testing.T, location string) {
		config := gpgo.Config{Dir: t.TempDir(), Archive: location}
		server := startServer(t, config)
		var moments, states []string
		change := func(script string) {
			ask(t, server, script)
			states = append(states, ask(t, server, summary))
			moments = append(moments, ask(t, server, "set timezone = 'America/Lima'; select clock_timestamp()"))
		}
		change(accounts)
		change("update accounts set balance = -1 where id = 77")
		ask(t, server, "select gpgo_archive_flush()")
		expectRestored(t, states[1], location)
		if status := ask(t, server, "select archived_until <= now() and last_error is null from gpgo_archive_status()"); status != "t" {
			t.Errorf("the status is %q", status)
		}
		change("delete from accounts where id % 3 = 0")
		ask(t, server, "vacuum full accounts")
		mustSucceed(t, server.Close())
		server = startServer(t, config)
		change("truncate accounts")
		mustSucceed(t, server.Close())
		for i, moment := range moments {
			expectRestored(t, states[i], location, "--to-time", moment)
		}

		// A server that was taken back in time goes on in the same archive.
		config.Dir = expectRestored(t, states[2], location, "--to-time", moments[2])
		server = startServer(t, config)
		change("insert into accounts (balance) select 1 from generate_series(1, 10000)")
		mustSucceed(t, server.Close())
		expectRestored(t, states[4], location)
		expectRestored(t, states[3], location, "--to-time", moments[3])
	})
}
