package publisher

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"syscall"
	"time"
)

// A source sends each change by itself. A reader that took each at once would cost both sides
// more in packets and wake-ups than the change itself does, so a stream's socket reads in bursts.
const (
	// pause is how long a socket waits once it has caught up with the source.
	pause = 10 * time.Millisecond
	// nearWindow is the receive buffer on loopback. It is soon full, and the source's kernel then
	// joins changes into large packets. With a real round trip, it would limit the rate.
	nearWindow = 32 << 10

	// silenceLimit is how long a source may leave a stream's reports unanswered.
	silenceLimit = time.Minute
)

// socket is a connection for replication.
type socket struct {
	net.Conn
	// isStreaming is set once one goroutine does all the reading. The socket then sets its own deadlines.
	isStreaming bool
	// shortReads counts those in a row that have found less than they had room for.
	shortReads int
}

func dial(ctx context.Context, network, address string) (*socket, error) {
	var dialer net.Dialer
	if to, _ := netip.ParseAddrPort(address); to.Addr().IsLoopback() { // which a Unix socket's path is not
		dialer.Control = func(_, _ string, raw syscall.RawConn) (err error) {
			controlErr := raw.Control(func(fd uintptr) {
				err = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, nearWindow)
			})
			return errors.Join(controlErr, err)
		}
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &socket{Conn: conn}, nil
}

func (s *socket) Read(p []byte) (int, error) {
	if !s.isStreaming {
		return s.Conn.Read(p)
	}
	if s.shortReads == 2 { // one may be the end of a large packet
		s.shortReads = 0
		time.Sleep(pause)
	}
	if err := s.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	n, err := s.Conn.Read(p)
	s.shortReads++
	if n == len(p) {
		s.shortReads = 0
	}
	return n, err
}
