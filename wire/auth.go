package wire

import (
	"bytes"
	"errors"
	"slices"
	"syscall"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/internal/peer"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// authenticate lets in a client that proves its role's password. A role that has none
// admits only the server's owner: root, or the operating-system user that runs it.
func (c *conn) authenticate(user string) error {
	options := c.server.options
	local := peer.IsLocal(c.raw.RemoteAddr())
	if !local && !c.encrypted() && !options.AllowPlaintext {
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "connections from beyond loopback must use TLS").
			Hint("Connect with sslmode=require, or start the server with --allow-plaintext.")
	}
	verifier, hasPassword := c.server.engine.Verifier(user)
	// reason goes to the log, and not to the client.
	reason := errors.New("the password is wrong, has expired or is not set")
	mustBeOwner := local && !hasPassword
	if mustBeOwner {
		reason = peer.RequireOwner(c.raw)
		if reason == nil {
			return nil
		}
		// Without a file descriptor the kernel could not be asked, which is no fault of the client's.
		if errors.Is(reason, syscall.EMFILE) || errors.Is(reason, syscall.ENFILE) {
			return pgerr.New(pgerr.TooManyConnections, "%w", reason)
		}
		if options.OwnerPassword != "" {
			var err error
			if verifier, err = password.StandIn(user, options.OwnerPassword); err != nil {
				return err
			}
		}
	}
	// Without a verifier the exchange runs all the same, and fails, so that it tells nothing about the role.
	proven, err := c.exchangeSCRAM(user, verifier)
	if proven {
		return nil
	}
	// A client that has no password to give hangs up, and its user will look for the reason in the log.
	if err == nil || mustBeOwner {
		options.Logger.Warn("authentication failed", "user", user, "address", c.raw.RemoteAddr(), "reason", reason)
	}
	if err != nil {
		return err
	}
	failure := pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	if local {
		return failure.Hint("A role without a password admits only root and the operating-system user that runs the server.")
	}
	return failure
}

// exchangeSCRAM reports whether the client knows a verifier's password.
func (c *conn) exchangeSCRAM(user, verifier string) (proven bool, _ error) {
	mechanisms := []string{password.Mechanism}
	if c.binding.IsSupported() {
		mechanisms = []string{password.BoundMechanism, password.Mechanism}
	}
	c.send(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms})
	var first pgproto3.SASLInitialResponse
	if err := c.receiveResponse(&first); err != nil {
		return false, err
	}
	if err := c.checkMechanism(&first, mechanisms); err != nil {
		return false, err
	}
	exchange := password.NewExchange(user, verifier, c.binding)
	challenge, err := exchange.Step(string(first.Data))
	if err != nil {
		return false, violation("malformed SCRAM message")
	}
	c.send(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)})
	var proof pgproto3.SASLResponse
	if err := c.receiveResponse(&proof); err != nil {
		return false, err
	}
	signature, err := exchange.Step(string(proof.Data))
	if err != nil || !exchange.Valid() {
		return false, nil
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(signature)})
	return true, nil
}

// checkMechanism checks the client's choice among the offered ones, and that its channel binding agrees.
func (c *conn) checkMechanism(first *pgproto3.SASLInitialResponse, mechanisms []string) error {
	if !slices.Contains(mechanisms, first.AuthMechanism) {
		return violation("client selected an invalid SASL authentication mechanism")
	}
	// The message starts with "p=" if the client binds, and with "y," if it could but was not offered it.
	binds := bytes.HasPrefix(first.Data, []byte("p="))
	if binds != (first.AuthMechanism == password.BoundMechanism) {
		return violation("malformed SCRAM message").
			Detail("Channel binding goes with %s, and only with that.", password.BoundMechanism)
	}
	if c.binding.IsSupported() && bytes.HasPrefix(first.Data, []byte("y,")) {
		// Someone in between has struck the bound mechanism from the list.
		return pgerr.New(pgerr.InvalidAuthorizationSpecification, "SCRAM channel binding negotiation error").
			Detail("The client believes that the server offers no channel binding, but it does.")
	}
	return nil
}

func (c *conn) receiveResponse(response pgproto3.FrontendMessage) error {
	if err := c.flush(); err != nil {
		return err
	}
	kind, err := c.receiveKind()
	if err != nil {
		return err
	}
	body, err := c.receiveSmall()
	if err != nil {
		return err
	}
	if kind != passwordMessage || response.Decode(body) != nil {
		return violation("expected SASL response, got message type %d", kind)
	}
	return nil
}
