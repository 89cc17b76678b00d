package web

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"sync"
)

// handshakeRecord is the first byte that a TLS client sends. No HTTP method starts with it.
const handshakeRecord = 0x16

// dualListener accepts connections with TLS and without.
type dualListener struct {
	net.Listener
	tls *tls.Config
}

func (l dualListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &dualConn{Conn: conn, tls: l.tls}, nil
}

// dualConn looks for TLS at its first use, so that a silent client does not hold up Accept.
type dualConn struct {
	net.Conn
	tls *tls.Config

	detected  sync.Once
	stream    io.ReadWriter
	encrypted bool
}

func (c *dualConn) detect() {
	plain := bufferedConn{c.Conn, bufio.NewReader(c.Conn)}
	c.stream = plain
	if first, err := plain.in.Peek(1); err == nil && first[0] == handshakeRecord && c.tls != nil {
		c.stream, c.encrypted = tls.Server(plain, c.tls), true
	}
}

func (c *dualConn) Read(p []byte) (int, error) {
	c.detected.Do(c.detect)
	return c.stream.Read(p)
}

func (c *dualConn) Write(p []byte) (int, error) {
	c.detected.Do(c.detect)
	return c.stream.Write(p)
}

type bufferedConn struct {
	net.Conn
	in *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }
