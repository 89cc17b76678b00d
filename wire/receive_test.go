package wire_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/jackc/pgproto3/v2"

	"github.com/gpgo/gpgo"
)

// These tests' server has a pool of about 100 MB for statements.

func bindText(portal string, megabytes int) *pgproto3.Bind {
	return &pgproto3.Bind{DestinationPortal: portal, Parameters: [][]byte{[]byte(strings.Repeat("x", megabytes<<20))}}
}

func TestMessageThatCannotFitIsSkipped(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	sql := "select 1" + strings.Repeat(" ", 20<<20)
	p.query(sql).expect("ERROR 53200 | Ready I")
	p.run(sql).sync().expect("ERROR 53200 | Ready I")
	p.send(&pgproto3.Parse{Query: "select length($1)"}, bindText("", 40), &pgproto3.Execute{}).sync().expect("ParseComplete | ERROR 53200 | Ready I")
	p.send(bindText("", 1), &pgproto3.Execute{}).sync().expect(`BindComplete | ["1048576"] | SELECT 1 | Ready I`)
}

func TestCopyDataStreamsAndItsRowsAreCounted(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	p.query("create table t (a text)").expect("CREATE TABLE | Ready I")
	copyRows := func(rows, bytes int) *peer {
		p.query("copy t from stdin").expect("CopyInResponse")
		return p.send(&pgproto3.CopyData{Data: []byte(strings.Repeat(strings.Repeat("x", bytes)+"\n", rows))}, &pgproto3.CopyDone{})
	}
	copyRows(1, 40<<20).expect("ERROR 53200 | Ready I")
	copyRows(3, 2<<20).expect("COPY 3 | Ready I")
}

func TestPortalsPayForTheirParameters(t *testing.T) {
	p := connect(t, start(t, gpgo.Config{}))
	for range 2 { // the rollback gives all back
		p.query("begin; create table t (a text)").expect("BEGIN | CREATE TABLE | Ready T")
		p.send(&pgproto3.Parse{Query: "insert into t values ($1)"}).sync().expect("ParseComplete | Ready T")
		for i := range 2 {
			p.send(bindText(fmt.Sprint(i), 22)).sync().expect("BindComplete | Ready T")
		}
		p.send(bindText("last", 22)).sync().expect("ERROR 53200 | Ready E")
		p.query("rollback").expect("ROLLBACK | Ready I")
	}
}

func TestFalseLengthTakesNoMemory(t *testing.T) {
	server := start(t, gpgo.Config{})
	connect(t, server).raw("Q\x00\xc0\x00\x00select")
	connect(t, server).query("select 1 as a" + strings.Repeat(" ", 4<<20)).expect(`Fields a:23 | ["1"] | SELECT 1 | Ready I`)
}

func TestIdleConnectionsKeepNoLargeBuffers(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const size, connections = 2 << 20, 8
	server := start(t, gpgo.Config{})
	use := func() {
		p := connect(t, server)
		p.query("select '" + strings.Repeat("x", size) + "'")
		for p.next() != "SELECT 1" {
			continue
		}
		p.expect("Ready I")
		p.Frontend = nil // whose own buffer has grown
	}
	use()
	before := heap()
	for range connections {
		use()
	}
	if grown := heap() - before; grown > size*connections/2 {
		t.Errorf("idle connections keep %d bytes", grown)
	}
}
