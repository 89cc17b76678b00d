package wire

import "golang.org/x/sys/unix"

// hangUpEvent is how poll tells that the peer has closed, even behind unread data.
const hangUpEvent = unix.POLLRDHUP
