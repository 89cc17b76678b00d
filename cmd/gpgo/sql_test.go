package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo"
)

func TestSQLListsAndDescribes(t *testing.T) {
	server, err := gpgo.Start(gpgo.Config{})
	mustSucceed(t, err)
	defer server.Close()
	var out strings.Builder
	mustSucceed(t, runCommand(t.Context(), &out, "sql", "--dsn", server.URL(), "-qAt", "-c", `\restrict key
		create table t (a int not null, b varchar(3) default 'x'); create view v as table t;
		\d
		\dt
		\d t
		\dn
		\l
		\du`))
	const want = "public|t|table\npublic|v|view\npublic|t|table\na|integer|not null|\nb|character varying(3)||'x'::character varying\n" +
		"public|pg_database_owner\npostgres|postgres\npostgres|t|t\n"
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}

func TestSQLRestoresADumpWhereItBelongs(t *testing.T) {
	const dump = `\restrict key
CREATE DATABASE "Shop";
\connect "Shop"
COPY public.refused (note) FROM stdin;
SELECT 'a row, not a statement';
\.
SELECT current_database();
\connect missing
SELECT 'meant for the other database';
`
	path := filepath.Join(t.TempDir(), "dump.sql")
	mustSucceed(t, os.WriteFile(path, []byte(dump), 0o600))
	var out strings.Builder
	err := runCommand(t.Context(), &out, "sql", "--data", t.TempDir(), "-qAt", "-f", path)
	if got := out.String(); err == nil || !strings.HasSuffix(got, "Shop\n") || strings.Contains(got, "a row") {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestSQLQueriesAFileAndLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", scratch)
	mustSucceed(t, os.WriteFile("x.csv", []byte("n\n1\n2\n"), 0o600))
	var out strings.Builder
	mustSucceed(t, runCommand(t.Context(), &out, "sql", "--temporary", "-At", "-c", "SELECT sum(n) FROM read_csv('x.csv')"))
	if left, _ := os.ReadDir(scratch); out.String() != "3\n" || len(left) > 0 {
		t.Errorf("it printed %q, and left %v", &out, left)
	}
}

func TestMistakesSayWhatToDo(t *testing.T) {
	t.Setenv("PGHOST", "")
	server, err := gpgo.Start(gpgo.Config{})
	mustSucceed(t, err)
	mustSucceed(t, server.Close())
	for want, args := range map[string][]string{
		"usage: gpgo backup DIR|URL":          {"backup"},
		"start one with gpgo serve":           {"sql", "--dsn", server.URL(), "-c", "select"},
		"write --dsn as":                      {"sql", "--dsn", "shop"},
		"no server is listening on 127.0.0.1": {"sql", "--dsn", fmt.Sprint("port=", server.Addr().Port), "-c", "select"},
		"--data and --dsn":                    {"sql", "--dsn", server.URL(), "--data", t.TempDir()},
	} {
		if err := runCommand(t.Context(), io.Discard, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}
