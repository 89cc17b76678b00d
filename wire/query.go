package wire

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// The first bytes of the messages that clients send.
const (
	queryMessage        = 'Q'
	parseMessage        = 'P'
	bindMessage         = 'B'
	describeMessage     = 'D'
	executeMessage      = 'E'
	closeMessage        = 'C'
	syncMessage         = 'S'
	flushMessage        = 'H'
	functionCallMessage = 'F'
	copyDataMessage     = 'd'
	copyDoneMessage     = 'c'
	copyFailMessage     = 'f'
	terminateMessage    = 'X'
	passwordMessage     = 'p'
)

// requests are the messages that may arrive between statements. Those of COPY are what is left of one that has failed.
var requests = []byte{
	queryMessage, parseMessage, bindMessage, describeMessage, executeMessage, closeMessage, syncMessage, flushMessage,
	functionCallMessage, copyDataMessage, copyDoneMessage, copyFailMessage,
}

// messageLimit returns the greatest size of a message of the given kind.
func (c *conn) messageLimit(kind byte) int {
	switch kind {
	case queryMessage, parseMessage, bindMessage, functionCallMessage, copyDataMessage:
		return c.server.options.MaxMessage
	}
	return maxSmallMessage
}

// converse serves requests until the client leaves, and returns why it must if it does not.
func (c *conn) converse(s *session.Session) error {
	// After an error in the extended protocol, all up to Sync is skipped.
	skipping, ready := false, true
	for {
		stopIdleTimer := func() bool { return true }
		if ready {
			c.ready(s)
			if limit, reason := s.IdleLimit(); limit > 0 {
				stopIdleTimer = time.AfterFunc(limit, func() { c.Interrupt(reason) }).Stop
			}
		}
		kind, body, err := c.receive(c.messageLimit)
		stopIdleTimer()
		switch {
		case err != nil || kind == terminateMessage:
			return err
		case !slices.Contains(requests, kind):
			return violation("invalid frontend message type %d", kind)
		case skipping && kind != syncMessage:
			ready = false
			continue
		}
		err = c.handle(s, kind, body)
		if c.interruption.Load() != nil || c.flushIfFull() != nil {
			return c.broken
		}
		ready = kind == syncMessage || kind == queryMessage || kind == functionCallMessage
		skipping = err != nil && !ready
		if err != nil {
			c.sendError(err, "ERROR")
		}
		if skipping {
			_ = c.flush() // the next receive reports a failure
		}
	}
}

func (c *conn) ready(s *session.Session) {
	for _, setting := range s.ChangedSettings() {
		c.send(&pgproto3.ParameterStatus{Name: setting[0], Value: setting[1]})
	}
	c.send(&pgproto3.ReadyForQuery{TxStatus: s.Ready()})
	_ = c.flush() // the next receive reports a failure
}

// decoded runs a handler on a message's decoded body.
func decoded[M any, P interface {
	*M
	pgproto3.FrontendMessage
}](s *session.Session, body []byte, handle func(*session.Session, P) error) error {
	message := P(new(M))
	if err := message.Decode(body); err != nil {
		s.Fail()
		return violation("invalid message format")
	}
	return handle(s, message)
}

func (c *conn) handle(s *session.Session, kind byte, body []byte) error {
	switch kind {
	case queryMessage:
		return decoded(s, body, func(s *session.Session, m *pgproto3.Query) error { return s.Query(m.String) })
	case parseMessage:
		return decoded(s, body, func(s *session.Session, m *pgproto3.Parse) error {
			return c.acknowledge(&pgproto3.ParseComplete{}, s.Prepare(m.Name, m.Query, m.ParameterOIDs))
		})
	case bindMessage:
		return decoded(s, body, func(s *session.Session, m *pgproto3.Bind) error {
			return c.acknowledge(&pgproto3.BindComplete{}, s.Bind(m.DestinationPortal, m.PreparedStatement, m.Parameters, m.ParameterFormatCodes, m.ResultFormatCodes))
		})
	case describeMessage:
		return decoded(s, body, c.describe)
	case executeMessage:
		return decoded(s, body, c.execute)
	case closeMessage:
		return decoded(s, body, c.closeObject)
	case syncMessage:
		return s.Sync()
	case flushMessage:
		return c.flush()
	case functionCallMessage:
		s.Fail()
		return pgerr.Unsupported("the function call protocol")
	}
	return nil
}

func (c *conn) acknowledge(reply pgproto3.BackendMessage, err error) error {
	if err == nil {
		c.send(reply)
	}
	return err
}

func (c *conn) describe(s *session.Session, m *pgproto3.Describe) (err error) {
	var description session.RowDescription
	var returnsRows bool
	switch m.ObjectType {
	case 'S':
		p, err := s.DescribeStatement(m.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(p.Params))
		for i, t := range p.Params {
			oids[i] = uint32(t.OID)
		}
		c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		description.Fields, returnsRows = p.Fields, p.ReturnsRows
	case 'P':
		if description, returnsRows, err = s.DescribePortal(m.Name); err != nil {
			return err
		}
	default:
		s.Fail()
		return violation("invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	if returnsRows {
		c.Describe(description)
	} else {
		c.send(&pgproto3.NoData{})
	}
	return nil
}

func (c *conn) execute(s *session.Session, m *pgproto3.Execute) error {
	suspended, err := s.Execute(m.Portal, int64(int32(m.MaxRows)))
	if suspended {
		c.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) closeObject(s *session.Session, m *pgproto3.Close) error {
	switch m.ObjectType {
	case 'S':
		s.CloseStatement(m.Name)
	case 'P':
		s.ClosePortal(m.Name)
	default:
		s.Fail()
		return violation("invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}
