package wire

import (
	"context"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/session"
)

// sendNotifications buffers those that wait. If the session listens, it returns a context that ends with the next.
func (c *conn) sendNotifications(s *session.Session) (next context.Context) {
	messages, next := s.Notifications()
	for _, m := range messages {
		c.send(&pgproto3.NotificationResponse{PID: m.Sender, Channel: c.encoded(m.Channel), Payload: c.encoded(m.Payload)})
	}
	return next
}

// notifyUntilRequest sends an idle client its notifications as they come. The next receive reports a failure.
func (c *conn) notifyUntilRequest(s *session.Session) {
	for {
		next := c.sendNotifications(s)
		if next == nil || c.flush() != nil {
			return
		}
		err := c.awaitInput(next, 1)
		wasNotified := err != nil && next.Err() != nil
		if !wasNotified {
			return
		}
	}
}
