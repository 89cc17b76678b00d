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
	// Unlike net.Pipe, sockets buffer what both ends write at once, and tell when one hangs up.
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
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
		return nil, err
	}
	c := newConn(s, ends[0])
	c.vouched = &who
	s.start(c)
	return ends[1], nil
}
