package wire_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/gpgo/gpgo"
)

func start(t testing.TB, config gpgo.Config) *gpgo.Server {
	t.Helper()
	config.Segments, config.MemoryLimit = 3, 256<<20
	server, err := gpgo.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

// peer talks to a server through a codec that the server does not use.
type peer struct {
	t testing.TB
	net.Conn
	*pgproto3.Frontend
	key pgproto3.BackendKeyData
}

func dial(t testing.TB, server *gpgo.Server) *peer {
	t.Helper()
	conn, err := net.Dial("tcp", server.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	return &peer{t: t, Conn: conn, Frontend: pgproto3.NewFrontend(pgproto3.NewChunkReader(conn), conn)}
}

func startup(parameters ...string) *pgproto3.StartupMessage {
	m := &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "postgres"}}
	for i := 0; i < len(parameters); i += 2 {
		m.Parameters[parameters[i]] = parameters[i+1]
	}
	return m
}

func connect(t testing.TB, server *gpgo.Server, parameters ...string) *peer {
	t.Helper()
	p := dial(t, server)
	p.send(startup(parameters...))
	for reply := p.next(); reply != "Ready I"; reply = p.next() {
		if reply == "closed" {
			t.Fatal("could not connect")
		}
	}
	return p
}

func (p *peer) send(messages ...pgproto3.FrontendMessage) *peer {
	p.t.Helper()
	for _, m := range messages {
		if err := p.Send(m); err != nil {
			p.t.Fatal(err)
		}
	}
	return p
}

func (p *peer) raw(data string) *peer {
	p.t.Helper()
	if _, err := p.Write([]byte(data)); err != nil {
		p.t.Fatal(err)
	}
	return p
}

// next describes the next message in a few words.
func (p *peer) next() string {
	message, err := p.Receive()
	switch m := message.(type) {
	case *pgproto3.ReadyForQuery:
		return "Ready " + string(m.TxStatus)
	case *pgproto3.ErrorResponse:
		return strings.TrimSuffix(fmt.Sprint(m.Severity, " ", m.Code, " @", m.Position), " @0")
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.DataRow:
		return fmt.Sprintf("%q", m.Values)
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("Params ", m.ParameterOIDs)
	case *pgproto3.RowDescription:
		text := "Fields"
		for _, f := range m.Fields {
			text += fmt.Sprintf(" %s:%d", f.Name, f.DataTypeOID)
		}
		return text
	case *pgproto3.BackendKeyData:
		p.key = *m
	}
	if err != nil {
		return "closed"
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")
}

// expect reads messages, given as next describes them with | in between.
func (p *peer) expect(replies string) {
	p.t.Helper()
	for i, want := range strings.Split(replies, " | ") {
		if got := p.next(); got != want {
			p.t.Fatalf("reply %d is %s; want %s", i+1, got, replies)
		}
	}
}

func (p *peer) query(sql string) *peer { p.t.Helper(); return p.send(&pgproto3.Query{String: sql}) }

// run sends a statement through the extended protocol, without Sync.
func (p *peer) run(sql string) *peer {
	p.t.Helper()
	return p.send(&pgproto3.Parse{Query: sql}, &pgproto3.Bind{}, &pgproto3.Execute{})
}

func (p *peer) sync() *peer { p.t.Helper(); return p.send(&pgproto3.Sync{}) }

// await repeats a query until it gives true.
func (p *peer) await(condition string) {
	p.t.Helper()
	for {
		p.query("select " + condition + " as ok").expect("Fields ok:16")
		row := p.next()
		if p.expect("SELECT 1 | Ready I"); row == `["t"]` {
			return
		}
		time.Sleep(time.Millisecond)
	}
}
