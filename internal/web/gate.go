package web

import (
	"crypto/subtle"
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/internal/peer"
)

// Roles is what a Gate needs to know of a server's roles.
type Roles interface {
	// MayLogIn reports whether a role exists and has LOGIN.
	MayLogIn(role string) bool
	// Verifier returns what a role's password is checked against, if it has one.
	Verifier(role string) (verifier string, hasPassword bool)
}

// Gate decides which role a request may act as.
type Gate struct {
	Roles Roles
	// AllowPlaintext takes a password from beyond loopback without TLS too.
	AllowPlaintext bool
	// OwnerPassword, if set, stands in for the kernel's word that a local client is the server's owner.
	OwnerPassword string
	Logger        *slog.Logger
}

// The errors of Authenticate. Neither tells whether a role exists.
var (
	ErrNeedsTLS = errors.New("connections from beyond loopback must use https")
	ErrRefused  = errors.New("the role or its password is wrong")
)

// IsPrivate reports whether a request's connection may carry a password or a token.
func (g *Gate) IsPrivate(r *http.Request) bool {
	return IsLocal(r) || IsEncrypted(r) || g.AllowPlaintext
}

// Authenticate lets in a request that has its role's password. A role that has none admits
// only the server's owner: root, or the operating-system user that runs it.
func (g *Gate) Authenticate(r *http.Request, role, given string) error {
	if !g.IsPrivate(r) {
		return ErrNeedsTLS
	}
	reason := g.prove(r, role, given)
	if reason == nil && !g.Roles.MayLogIn(role) {
		reason = errors.New("the role does not exist or may not log in")
	}
	if reason == nil {
		return nil
	}
	if role != "" {
		g.Logger.Warn("authentication failed", "user", role, "address", r.RemoteAddr, "path", r.URL.Path, "reason", reason)
	}
	return ErrRefused
}

// prove returns a reason for the log, and not for the client.
func (g *Gate) prove(r *http.Request, role, given string) error {
	verifier, hasPassword := g.Roles.Verifier(role)
	switch {
	case password.Matches(verifier, given):
		return nil
	case hasPassword || !IsLocal(r):
		return errors.New("the password is wrong, has expired or is not set")
	case g.OwnerPassword != "" && subtle.ConstantTimeCompare([]byte(given), []byte(g.OwnerPassword)) == 1:
		return nil
	case !speaksForItsSender(r):
		return errors.New("the request was made for another site or client")
	}
	return peer.RequireOwner(connOf(r).Conn)
}

// speaksForItsSender is false where the owner's browser or proxy acts for somebody else: for a
// page of another site, for one whose name was rebound to loopback, or for a forwarded client.
func speaksForItsSender(r *http.Request) bool {
	isForwarded := r.Header.Get("Forwarded") != "" || r.Header.Get("X-Forwarded-For") != ""
	isOwnSite := slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
	return NamesLoopback(r) && !isForwarded && isOwnSite
}
