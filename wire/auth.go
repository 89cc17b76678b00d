package wire

import (
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// authenticate lets in a role that proves its password, or that has none and is on loopback.
func (c *conn) authenticate(user string) error {
	if !c.isLocal() && c.server.options.TLS != nil && !c.encrypted() {
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "connections from beyond loopback must use TLS")
	}
	role := c.server.engine.Role(user)
	var verifier string
	if role != nil {
		verifier = role.Password
	}
	if verifier == "" && c.isLocal() {
		return nil
	}
	// Without a verifier the exchange runs all the same, and fails, so that it tells nothing about the role.
	failure := pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	exchange := password.NewExchange(user, verifier)
	c.send(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{password.Mechanism}})
	var first pgproto3.SASLInitialResponse
	if err := c.receiveResponse(&first); err != nil {
		return err
	}
	challenge, err := exchange.Step(string(first.Data))
	if err != nil || first.AuthMechanism != password.Mechanism {
		return violation("malformed SCRAM message")
	}
	c.send(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)})
	var proof pgproto3.SASLResponse
	if err := c.receiveResponse(&proof); err != nil {
		return err
	}
	signature, err := exchange.Step(string(proof.Data))
	if err != nil || !exchange.Valid() || verifier == "" || role.ValidUntil != nil && *role.ValidUntil < datetime.FromTime(time.Now()) {
		c.server.options.Logger.Warn("authentication failed", "user", user, "address", c.raw.RemoteAddr())
		return failure
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	return nil
}

func (c *conn) receiveResponse(response pgproto3.FrontendMessage) error {
	if err := c.flush(); err != nil {
		return err
	}
	kind, body, err := c.receive(func(byte) int { return maxSmallMessage })
	if err == nil && (kind != passwordMessage || response.Decode(body) != nil) {
		return violation("expected SASL response, got message type %d", kind)
	}
	return err
}
