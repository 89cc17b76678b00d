package wire

import (
	"crypto/tls"
	"net"
	"os"
	"syscall"
)

// Identity is a client that another part of the server has authenticated.
type Identity struct {
	Role, Address string
	// TLS is nil if its own connection has none.
	TLS *tls.ConnectionState
}

// Dial returns a connection from within the process. It needs no password, and is as the given role whatever it asks for.
func (s *Server) Dial(who Identity) (net.Conn, error) {
	server, client, err := socketPair()
	if err != nil {
		return nil, err
	}
	c := newConn(s, server)
	c.vouched = &who
	s.start(c)
	return client, nil
}

// socketPair is used in place of net.Pipe, since sockets buffer what both ends write at once, and tell when one hangs up.
func socketPair() (_, _ net.Conn, _ error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	var ends [2]net.Conn
	for i, fd := range fds {
		file := os.NewFile(uintptr(fd), "socketpair")
		if err == nil {
			ends[i], err = net.FileConn(file)
		}
		_ = file.Close() // the connection has a copy
	}
	if err != nil {
		if ends[0] != nil {
			_ = ends[0].Close()
		}
		return nil, nil, err
	}
	return ends[0], ends[1], nil
}
