package wire_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"github.com/gpgo/gpgo"
)

func TestStalledCopyFromIsStopped(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t (a int)").expect("CREATE TABLE | Ready I")
	const message = "d\x00\x00\x00\x081\n2\n"
	// The client stalls between messages, within a header, and within the data.
	for _, sent := range []int{0, 3, 7, len(message)} {
		p.query("set local statement_timeout = 100; copy t from stdin").expect("SET | CopyInResponse")
		p.raw(message[:sent]).expect("ERROR 57014 | Ready I")
		p.raw(message[sent:]).send(&pgproto3.CopyDone{})
		p.query("select count(*) from t").expect(`Fields count:20 | ["0"] | SELECT 1 | Ready I`)
	}
}

func TestStatementIsStoppedWhileItsClientDoesNotRead(t *testing.T) {
	server := start(t, gpgo.Config{})
	p, watcher := connect(t, server), connect(t, server)
	const endless = "select repeat('x', 1000) from generate_series(1, 1e12::int8)"
	for _, sql := range []string{endless, "copy (" + endless + ") to stdout"} {
		p.query("select pg_advisory_xact_lock(1); set local statement_timeout = 200; " + sql)
		for p.next() != "SET" {
			continue
		}
		p.next()
		watcher.await("pg_try_advisory_xact_lock(1)")
		// The connection has lost nothing but the statement.
		reply := p.next()
		for reply == "CopyData" || strings.HasPrefix(reply, `["xxx`) {
			reply = p.next()
		}
		if reply != "ERROR 57014" {
			t.Fatalf("%s ended with %s", sql, reply)
		}
		p.expect("Ready I")
	}
}

func TestClosedConnectionStopsItsStatement(t *testing.T) {
	server := start(t, gpgo.Config{})
	p, watcher := connect(t, server), connect(t, server)
	p.query("select count(*) from generate_series(1, 1e12::int8)")
	watcher.await("exists (select from pg_stat_activity where state = 'active' and query like 'select count%')")
	p.send(&pgproto3.Terminate{}).Close()
	watcher.await("(select count(*) = 1 from pg_stat_activity)")
}
