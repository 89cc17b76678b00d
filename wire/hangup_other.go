//go:build !linux

package wire

import "golang.org/x/sys/unix"

// hangUpEvent is how poll tells that the peer has closed.
const hangUpEvent = unix.POLLHUP
