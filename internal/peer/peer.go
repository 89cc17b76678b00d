// Package peer asks the kernel which operating-system user is at the other end of
// a connection within this machine. Whatever the kernel does not vouch for is an
// error, never a guess.
//
// This package is part of the engine's inside and has no stable API.
package peer

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
)

// IsLocal reports whether an address is a Unix socket's or on the loopback interface.
func IsLocal(address net.Addr) bool {
	switch address := address.(type) {
	case *net.UnixAddr:
		return true
	case *net.TCPAddr:
		return address.IP.IsLoopback()
	}
	return false
}

// RequireOwner fails unless the other end belongs to root or to the user that runs this process.
func RequireOwner(conn net.Conn) error {
	uid, err := User(conn)
	if err != nil {
		return fmt.Errorf("could not identify the client's operating-system user: %w", err)
	}
	if uid != 0 && uid != os.Geteuid() {
		return fmt.Errorf("the client belongs to operating-system user %d", uid)
	}
	return nil
}

// User returns the id of the user that made the socket at the other end.
func User(conn net.Conn) (uid int, err error) {
	switch conn := conn.(type) {
	case *net.UnixConn:
		return unixUser(conn)
	case *net.TCPConn:
		return tcpUser(conn)
	}
	return 0, errors.ErrUnsupported
}

// KnowsTCP reports whether User works on loopback TCP. It tries, since a sandbox can
// lack what its operating system usually has.
var KnowsTCP = sync.OnceValue(func() bool {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return false
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return false
	}
	defer client.Close()
	accepted, err := listener.Accept()
	if err != nil {
		return false
	}
	defer accepted.Close()
	uid, err := User(client)
	return err == nil && uid == os.Geteuid()
})

// withDescriptor returns what get reads from a connection's file descriptor.
func withDescriptor[T any](conn syscall.Conn, get func(fd int) (T, error)) (result T, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return result, err
	}
	controlErr := raw.Control(func(fd uintptr) { result, err = get(int(fd)) })
	return result, errors.Join(controlErr, err)
}
