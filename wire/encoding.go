package wire

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/session"
)

// decodeTexts converts, in place, those that a message has from the client's encoding.
func decodeTexts(s *session.Session, message pgproto3.FrontendMessage) error {
	encoding := s.ClientEncoding()
	if encoding == nil {
		return nil
	}
	for _, text := range textsOf(message) {
		decoded, err := encoding.Decode([]byte(*text))
		if err != nil {
			return err
		}
		*text = string(decoded)
	}
	return nil
}

// textsOf returns the SQL and the names in a message. Parameters are converted as their types read them.
func textsOf(message pgproto3.FrontendMessage) []*string {
	switch m := message.(type) {
	case *pgproto3.Query:
		return []*string{&m.String}
	case *pgproto3.Parse:
		return []*string{&m.Name, &m.Query}
	case *pgproto3.Bind:
		return []*string{&m.DestinationPortal, &m.PreparedStatement}
	case *pgproto3.Describe:
		return []*string{&m.Name}
	case *pgproto3.Execute:
		return []*string{&m.Portal}
	case *pgproto3.Close:
		return []*string{&m.Name}
	}
	return nil
}

// encoded returns a name or a message in the client's encoding.
func (c *conn) encoded(text string) string {
	if s := c.session.Load(); s != nil {
		return s.ClientEncoding().EncodeMessage(text)
	}
	return text
}
