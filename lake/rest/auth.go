package rest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gpgo/gpgo/internal/web"
	"github.com/gpgo/gpgo/sql/catalog"
)

const (
	tokenLifetime = time.Hour
	// keyFile keeps tokens good across a restart, after which a cluster would otherwise be refused until its own expired.
	keyFile = "catalog.key"
)

func errRefused(reason error) *failure {
	if errors.Is(reason, web.ErrNeedsTLS) {
		return &failure{reason.Error(), "ForbiddenException", http.StatusForbidden}
	}
	return &failure{reason.Error(), "NotAuthorizedException", http.StatusUnauthorized}
}

// authenticate takes a token, or a role's name and password. Without either, a request claims to be the first superuser's.
func (c *Catalog) authenticate(r *http.Request) (*request, error) {
	all := c.store.Catalog()
	name, password, isBasic := r.BasicAuth()
	if !isBasic {
		name = all.Object(catalog.BootstrapRole).Head().Name
	}
	var role *catalog.Role
	var err error
	if token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); isBearer {
		role, err = c.bearerOf(r, all, token)
	} else {
		role, err = c.logIn(r, all, name, password)
	}
	if err != nil {
		return nil, errRefused(err)
	}
	return &request{Request: r, catalog: all, role: role.OID}, nil
}

func (c *Catalog) logIn(r *http.Request, all *catalog.Catalog, name, password string) (*catalog.Role, error) {
	if err := c.gate.Authenticate(r, name, password); err != nil {
		return nil, err
	}
	if role := all.Role(name); role != nil {
		return role, nil
	}
	return nil, web.ErrRefused
}

var errBadToken = errors.New("the token is not valid, or has expired")

func (c *Catalog) bearerOf(r *http.Request, all *catalog.Catalog, token string) (*catalog.Role, error) {
	if !c.gate.IsPrivate(r) {
		return nil, web.ErrNeedsTLS
	}
	var oid catalog.OID
	var expiry int64
	_, _ = fmt.Sscanf(token, "%d-%d-", &oid, &expiry) // zero is no role's
	role := catalog.Get[*catalog.Role](all, oid)
	if role == nil || !c.gate.Roles.MayLogIn(role.Name) || time.Now().Unix() >= expiry {
		return nil, errBadToken
	}
	if _, hasPassword := c.gate.Roles.Verifier(role.Name); !hasPassword && !web.IsLocal(r) {
		return nil, errBadToken
	}
	genuine, err := c.token(role, expiry)
	if err != nil || !hmac.Equal([]byte(token), []byte(genuine)) {
		return nil, errBadToken
	}
	return role, nil
}

// token returns one that is good until a time, or until the role's password changes or expires.
func (c *Catalog) token(role *catalog.Role, expiry int64) (string, error) {
	key, err := c.signingKey()
	verifier, _ := c.gate.Roles.Verifier(role.Name)
	claims := fmt.Sprintf("%d-%d-", role.OID, expiry)
	signature := hmac.New(sha256.New, key)
	signature.Write([]byte(claims + verifier))
	return claims + hex.EncodeToString(signature.Sum(nil)), err
}

func (c *Catalog) signingKey() (_ []byte, err error) {
	c.keyMu.Lock()
	defer c.keyMu.Unlock()
	if c.key != nil {
		return c.key, nil
	}
	key, err := c.store.ReadPrivate(keyFile)
	if err == nil && len(key) == 0 {
		key = []byte(rand.Text())
		err = c.store.WritePrivate(keyFile, key)
	}
	if err == nil {
		c.key = key
	}
	return key, err
}

// issueToken is OAuth 2's endpoint. A client's id and secret are a role's name and password, and a token can be exchanged for a fresh one.
func (c *Catalog) issueToken(w http.ResponseWriter, r *http.Request) {
	const longestForm = 64 << 10
	r.Body = http.MaxBytesReader(w, r.Body, longestForm)
	all := c.store.Catalog()
	name, password, isBasic := r.BasicAuth()
	var role *catalog.Role
	var err error
	switch grant := r.PostFormValue("grant_type"); {
	case isBasic:
		role, err = c.logIn(r, all, name, password)
	case grant == "client_credentials":
		role, err = c.logIn(r, all, r.PostFormValue("client_id"), r.PostFormValue("client_secret"))
	case grant == "urn:ietf:params:oauth:grant-type:token-exchange":
		role, err = c.bearerOf(r, all, r.PostFormValue("subject_token"))
	default:
		respond(w, http.StatusBadRequest, map[string]string{"error": "unsupported_grant_type"})
		return
	}
	if err != nil {
		respond(w, http.StatusUnauthorized, map[string]string{"error": "invalid_client", "error_description": err.Error()})
		return
	}
	token, err := c.token(role, time.Now().Add(tokenLifetime).Unix())
	if err != nil {
		c.gate.Logger.Warn("could not keep the key of the catalog's tokens", "error", err)
		respond(w, http.StatusServiceUnavailable, map[string]string{"error": "temporarily_unavailable"})
		return
	}
	respond(w, http.StatusOK, map[string]any{
		"access_token": token, "token_type": "bearer", "expires_in": tokenLifetime / time.Second,
		"issued_token_type": "urn:ietf:params:oauth:token-type:access_token",
	})
}
