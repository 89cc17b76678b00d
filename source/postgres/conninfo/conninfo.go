// Package conninfo reads the connection strings by which the server reaches a PostgreSQL.
//
// The server connects with its own authority: its network, its files and its environment.
// A string that is not trusted gets only the first, and must prove a password of its own.
// No error shows the string.
//
// This package is part of the engine's inside and has no stable API.
package conninfo

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/sql/pgerr"
)

var (
	// tuningKeys are libpq's, and change nothing here: Go probes every idle connection.
	tuningKeys = []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout", "fallback_application_name"}
	// Keys are those that any string may have.
	Keys = append([]string{
		"host", "port", "dbname", "user", "password", "connect_timeout", "application_name", "options", "target_session_attrs",
		"sslmode", "sslnegotiation", "sslsni", "sslrootcert", "channel_binding",
	}, tuningKeys...)
	// TrustedKeys lend a connection the server's secrets.
	TrustedKeys = []string{"passfile", "service", "sslcert", "sslkey", "sslpassword", "sslcertmode", "require_auth"}
)

// sessionSettings make the other side print values as they are read here, whatever its own defaults.
var sessionSettings = map[string]string{
	"client_encoding": "UTF8", "datestyle": "ISO", "intervalstyle": "postgres", "timezone": "UTC", "extra_float_digits": "3",
	"bytea_output": "hex", "standard_conforming_strings": "on", "search_path": "pg_catalog",
}

// Parse reads a string in either of libpq's forms.
func Parse(text string, trusted bool) (*pgconn.Config, error) {
	config, err := parse(text, slices.Concat(Keys, TrustedKeys))
	if err != nil {
		return nil, err
	}
	if !trusted {
		if config, err = parseUntrusted(text); err != nil {
			return nil, err
		}
	}
	for _, key := range tuningKeys {
		delete(config.RuntimeParams, key)
	}
	maps.Copy(config.RuntimeParams, sessionSettings)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 30*time.Second)
	return config, nil
}

func parseUntrusted(text string) (*pgconn.Config, error) {
	if _, err := parse(text, Keys); err != nil {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied to connect with the server's credentials").
			Detail("Only superusers may give %s.", strings.Join(TrustedKeys, ", "))
	}
	config, err := parse(with(with(text, "passfile", ""), "sslcertmode", "disable"), nil)
	if err != nil {
		return nil, err
	}
	if !hasPassword(text) || config.Password == "" {
		return nil, pgerr.New(pgerr.ProhibitedSQLStatement, "password is required").Detail("Non-superusers must provide a password in the connection string.")
	}
	// The other side may trust this machine, and ask for none.
	config.RequireAuth = "password,md5,scram-sha-256"
	return config, nil
}

// hasPassword reports whether a valid string cannot be read without that key.
func hasPassword(text string) bool {
	_, err := parse(text, slices.DeleteFunc(slices.Concat(Keys, TrustedKeys), func(key string) bool { return key == "password" }))
	return err != nil
}

// WithPassword returns a valid string with a password, if there is one to add and it has none.
func WithPassword(text, password string) string {
	if password == "" || hasPassword(text) {
		return text
	}
	return with(text, "password", password)
}

var valueEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// Pair writes a key and its value as the keyword form of a connection string has them.
func Pair(key, value string) string { return key + "='" + valueEscaper.Replace(value) + "'" }

// with adds a key that a string lacks.
func with(text, key, value string) string {
	if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
		// It goes first, where no unfinished value can swallow it.
		return Pair(key, value) + " " + text
	}
	separator := "?"
	if strings.Contains(text, "?") {
		separator = "&"
	}
	return text + separator + key + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}

func parse(text string, allowed []string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfigWithOptions(text, pgconn.ParseConfigOptions{ConnStringAllowedKeys: allowed})
	if failure, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		failure.ConnString = ""
		reason := strings.TrimPrefix(failure.Error(), "cannot parse ``: ")
		reason = strings.Replace(reason, "is not in ConnStringAllowedKeys", "is unknown", 1)
		return nil, pgerr.New(pgerr.SyntaxError, "invalid connection string syntax: %s", reason)
	}
	return config, err
}
