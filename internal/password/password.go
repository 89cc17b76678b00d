// Package password makes and checks SCRAM-SHA-256 verifiers, in the form in
// which PostgreSQL stores them. A role's password itself is never kept.
//
// This package is part of the engine's inside and has no stable API.
package password

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
)

// The SASL mechanisms. The second binds the exchange to a TLS connection's certificate.
const (
	Mechanism      = "SCRAM-SHA-256"
	BoundMechanism = "SCRAM-SHA-256-PLUS"
)

const (
	iterations = 4096
	saltSize   = 16
)

// Verifier returns what is stored for a password. One that is already a verifier stays as it is.
func Verifier(password string) (string, error) {
	if _, ok := parse(password); ok {
		return password, nil
	}
	return derive(password, scram.KeyFactors{Salt: rand.Text()[:saltSize], Iters: iterations})
}

// Matches reports whether a verifier is a password's. An empty verifier matches none, and takes as long to say so.
func Matches(verifier, password string) bool {
	keys := keysOf("", verifier)
	derived, err := derive(password, keys.KeyFactors)
	if err != nil {
		return false
	}
	derivedKeys, _ := parse(derived)
	return subtle.ConstantTimeCompare(derivedKeys.StoredKey, keys.StoredKey) == 1
}

func derive(password string, factors scram.KeyFactors) (verifier string, _ error) {
	client, err := scram.SHA256.NewClientUnprepped("", Prepare(password), "")
	if err != nil {
		return "", err
	}
	keys, err := client.GetStoredCredentialsWithError(factors)
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, factors.Iters, encode([]byte(factors.Salt)), encode(keys.StoredKey), encode(keys.ServerKey)), err
}

func parse(verifier string) (keys scram.StoredCredentials, ok bool) {
	fields := strings.FieldsFunc(verifier, func(r rune) bool { return r == '$' || r == ':' })
	if len(fields) != 5 || fields[0] != Mechanism {
		return keys, false
	}
	var decoded [3][]byte
	var err error
	for i := range decoded {
		if decoded[i], err = base64.StdEncoding.DecodeString(fields[2+i]); err != nil {
			return keys, false
		}
	}
	keys.Salt, keys.StoredKey, keys.ServerKey = string(decoded[0]), decoded[1], decoded[2]
	keys.Iters, err = strconv.Atoi(fields[1])
	return keys, err == nil && len(keys.StoredKey) == sha256.Size && len(keys.ServerKey) == sha256.Size
}

// decoySeed makes the salts of roles without a verifier look like any others.
var decoySeed = rand.Text()

// keysOf returns the keys in a verifier or, if it is empty, keys that no password has.
func keysOf(user, verifier string) scram.StoredCredentials {
	keys, ok := parse(verifier)
	if !ok {
		salt, key := sha256.Sum256([]byte(decoySeed+user)), sha256.Sum256([]byte(rand.Text()))
		keys = scram.StoredCredentials{StoredKey: key[:], ServerKey: key[:]}
		keys.Salt, keys.Iters = base32.StdEncoding.EncodeToString(salt[:])[:saltSize], iterations
	}
	return keys
}

// NewExchange starts the server's side of an exchange. With an empty verifier, no client
// completes it. The binding is the zero value unless BoundMechanism was offered.
func NewExchange(user, verifier string, binding scram.ChannelBinding) *scram.ServerConversation {
	keys := keysOf(user, verifier)
	server, _ := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return keys, nil }) // it never fails
	return server.NewConversationWithChannelBinding(binding)
}

// StandIn returns a verifier of a password under the salt that the user shows while it has
// none, so that the salt does not tell which roles lack a password.
func StandIn(user, password string) (verifier string, _ error) {
	return derive(password, keysOf(user, "").KeyFactors)
}
