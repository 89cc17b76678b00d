package wire

import (
	"slices"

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

// serveRequests runs until the client leaves, and returns why it must if it does not.
func (c *conn) serveRequests(s *session.Session) error {
	// ready is set when the client's next request starts anew, and it must be told so.
	ready := true
	// skipping is set from an error in the extended protocol until Sync.
	skipping := false
	for {
		if ready {
			c.sendReady(s)
		}
		kind, body, err := c.receiveRequest(s, ready)
		if err != nil || kind == terminateMessage {
			return err
		}
		if !slices.Contains(requests, kind) {
			return violation("invalid frontend message type %d", kind)
		}
		if skipping && kind != syncMessage {
			continue
		}

		c.requests.Add(1)
		if body, err = c.receiveRest(s, kind, body, ready); err == nil {
			err = c.handle(s, kind, body)
		}
		s.ReleaseMessage()
		c.requests.Add(1)
		if c.interruption.Load() != nil {
			return c.broken
		}
		if err := c.flushIfFull(); err != nil {
			return err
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

func (c *conn) sendReady(s *session.Session) {
	for _, setting := range s.ChangedSettings() {
		c.send(&pgproto3.ParameterStatus{Name: setting[0], Value: c.encoded(setting[1])})
	}
	c.sendNotifications(s)
	c.send(&pgproto3.ReadyForQuery{TxStatus: s.Ready()})
	_ = c.flush() // the next receive reports a failure
}

func (c *conn) handle(s *session.Session, kind byte, body []byte) error {
	switch kind {
	case queryMessage:
		return decodeAndRun(s, body, c.query)
	case parseMessage:
		return decodeAndRun(s, body, c.parse)
	case bindMessage:
		return decodeAndRun(s, body, c.bind)
	case describeMessage:
		return decodeAndRun(s, body, c.describe)
	case executeMessage:
		return decodeAndRun(s, body, c.execute)
	case closeMessage:
		return decodeAndRun(s, body, c.closeObject)
	case syncMessage:
		return s.Sync()
	case flushMessage:
		return c.flush()
	case functionCallMessage:
		s.Fail()
		return pgerr.Unsupported("the function call protocol")
	}
	return nil // the rest of a failed COPY
}

// messagePointer is a pointer to a message of type M, such as *pgproto3.Query.
type messagePointer[M any] interface {
	*M
	pgproto3.FrontendMessage
}

// decodeAndRun runs a handler on a message's decoded body.
func decodeAndRun[M any, P messagePointer[M]](s *session.Session, body []byte, handler func(*session.Session, P) error) error {
	message := P(new(M))
	if err := message.Decode(body); err != nil {
		s.Fail()
		return violation("invalid message format")
	}
	if err := decodeTexts(s, message); err != nil {
		s.Fail()
		return err
	}
	return handler(s, message)
}

func (c *conn) query(s *session.Session, m *pgproto3.Query) error { return s.Query(m.String) }

func (c *conn) parse(s *session.Session, m *pgproto3.Parse) error {
	if err := s.Prepare(m.Name, m.Query, m.ParameterOIDs); err != nil {
		return err
	}
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(s *session.Session, m *pgproto3.Bind) error {
	err := s.Bind(m.DestinationPortal, m.PreparedStatement, m.Parameters, m.ParameterFormatCodes, m.ResultFormatCodes)
	if err != nil {
		return err
	}
	c.send(&pgproto3.BindComplete{})
	return nil
}

// What a Describe or a Close message is about.
const (
	statementObject = 'S'
	portalObject    = 'P'
)

func (c *conn) describe(s *session.Session, m *pgproto3.Describe) error {
	switch m.ObjectType {
	case statementObject:
		p, err := s.DescribeStatement(m.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(p.Params))
		for i, t := range p.Params {
			oids[i] = uint32(t.OID)
		}
		c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		c.describeResult(session.RowDescription{Fields: p.Fields}, p.ReturnsRows)
	case portalObject:
		description, returnsRows, err := s.DescribePortal(m.Name)
		if err != nil {
			return err
		}
		c.describeResult(description, returnsRows)
	default:
		s.Fail()
		return violation("invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	return nil
}

func (c *conn) describeResult(description session.RowDescription, returnsRows bool) {
	if returnsRows {
		c.Describe(description)
	} else {
		c.send(&pgproto3.NoData{})
	}
}

func (c *conn) execute(s *session.Session, m *pgproto3.Execute) error {
	limit := int32(m.MaxRows) // the protocol's is signed, and a negative one means all
	suspended, err := s.Execute(m.Portal, int64(limit))
	if suspended {
		c.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) closeObject(s *session.Session, m *pgproto3.Close) error {
	switch m.ObjectType {
	case statementObject:
		s.CloseStatement(m.Name)
	case portalObject:
		s.ClosePortal(m.Name)
	default:
		s.Fail()
		return violation("invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}
