//go:build darwin || freebsd

package peer

import (
	"errors"
	"net"

	"golang.org/x/sys/unix"
)

func unixUser(conn *net.UnixConn) (int, error) {
	credentials, err := withDescriptor(conn, func(fd int) (*unix.Xucred, error) {
		return unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	})
	if err != nil {
		return 0, err
	}
	return int(credentials.Uid), nil
}

func tcpUser(*net.TCPConn) (int, error) { return 0, errors.ErrUnsupported }
