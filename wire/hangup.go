package wire

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// hangUpInterval is how often the server looks for requests whose clients have gone.
const hangUpInterval = 250 * time.Millisecond

// watchForHangUps runs until the server closes. A request is looked at once it has
// run for a whole interval, so a short one completes even if its client does not wait.
func (s *Server) watchForHangUps() {
	ticker := time.NewTicker(hangUpInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing:
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for c, before := range s.conns {
			now := c.requests.Load()
			s.conns[c] = now
			isInSameRequest := now == before && now%2 == 1 // the count is odd during a request
			if isInSameRequest && c.hasHungUp() {
				c.session.Load().Terminate(pgerr.From(errClientLost()))
			}
		}
		s.mu.Unlock()
	}
}

// hasHungUp reports whether the client has closed its end of the socket.
func (c *conn) hasHungUp() (closed bool) {
	socket, ok := c.raw.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			polled := []unix.PollFd{{Fd: int32(fd), Events: hangUpEvent}}
			_, err := unix.Poll(polled, 0)
			closed = err == nil && polled[0].Revents&(hangUpEvent|unix.POLLHUP|unix.POLLERR) != 0
		})
	}
	return closed || err != nil
}
