//go:build !linux && !darwin && !freebsd

package peer

import (
	"errors"
	"net"
)

func unixUser(*net.UnixConn) (int, error) { return 0, errors.ErrUnsupported }

func tcpUser(*net.TCPConn) (int, error) { return 0, errors.ErrUnsupported }
