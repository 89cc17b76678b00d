// Package password makes and checks SCRAM-SHA-256 verifiers, in the form in
// which PostgreSQL stores them. A password itself is never kept.
//
// This package is part of the engine's inside and has no stable API.
package password

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
)

// Mechanism is the only one that gpgo offers.
const Mechanism = "SCRAM-SHA-256"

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

// Matches reports whether a verifier is a password's, or is that password. It is not for logins, as its time tells of both.
func Matches(verifier, password string) bool {
	keys, ok := parse(verifier)
	if !ok || verifier == password {
		return ok
	}
	derived, err := derive(password, keys.KeyFactors)
	return err == nil && derived == verifier
}

func derive(password string, factors scram.KeyFactors) (verifier string, _ error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// As in PostgreSQL, a password that SASLprep refuses is used as it is.
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return "", err
		}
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

// NewExchange starts the server's side of an exchange. With an empty verifier, no client completes it.
func NewExchange(user, verifier string) *scram.ServerConversation {
	keys, ok := parse(verifier)
	if !ok {
		salt, key := sha256.Sum256([]byte(decoySeed+user)), sha256.Sum256([]byte(rand.Text()))
		keys = scram.StoredCredentials{StoredKey: key[:], ServerKey: key[:]}
		keys.Salt, keys.Iters = base32.StdEncoding.EncodeToString(salt[:])[:saltSize], iterations
	}
	server, _ := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return keys, nil }) // it never fails
	return server.NewConversation()
}
