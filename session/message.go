package session

import (
	"context"
	"errors"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// parameterCopies is how often a parameter is in memory: as it came, as it was read, and as its portal keeps it.
const parameterCopies = 3

// ReserveMessage reserves the memory for a large message of SQL or of parameters, before it is read,
// and until ReleaseMessage. It asks at once for all that the size tells, as it holds nothing while it waits.
func (s *Session) ReserveMessage(size int, isSQL bool) error {
	return s.command(func(ctx context.Context) error {
		s.activity.startQuery("")
		stopTimeout := s.startStatementTimeout()
		defer stopTimeout()
		bytes := int64(size) * parameterCopies
		if isSQL {
			bytes = int64(size) * parse.BytesPerCharacter
		}
		s.backend.Message = &memory.Reservation{Budget: s.backend.Account.Budget()}
		err := s.backend.Message.Require(ctx, bytes)
		if errors.Is(err, memory.ErrExhausted) {
			return pgerr.NoMemoryFor(bytes, "a client's message").
				Hint("Send bulk data by COPY, or start the server with a higher --memory-limit.")
		}
		return err
	})
}

// ReleaseMessage says that the client's message has been handled.
func (s *Session) ReleaseMessage() {
	s.backend.Message.Release()
	s.backend.Message = nil
}

// keepParameters has a portal pay for the parameters of a large message, for as long as it lasts.
func (s *Session) keepParameters(p *portal) {
	if message := s.backend.Message; message != nil {
		message.Resize(message.Bytes() / parameterCopies)
		p.argsMemory = message
		s.backend.Message = nil
	}
}
