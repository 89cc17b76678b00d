package main

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/runes"
	"golang.org/x/text/secure/precis"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// driverProfile is how pgconn would prepare a password, which is not how libpq and the server do.
var driverProfile = precis.OpaqueString

// pgconn has no option for this, but it uses a password as it is if the profile refuses it.
func init() {
	precis.OpaqueString = precis.NewRestrictedProfile(driverProfile, runes.Predicate(func(rune) bool { return true }))
}

// logIn connects with the first form of the password that the server takes.
func logIn[Conn any](ctx context.Context, config *pgconn.Config, connect func(context.Context, *pgconn.Config) (Conn, error)) (conn Conn, err error) {
	if config.Password == "" && isLocalHost(config.Host) {
		config.Password, _ = password.ReadOwner() // most platforms need none, and have none
	}
	for _, form := range passwordForms(config.Password) {
		config.Password = form
		conn, err = connect(ctx, config)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != string(pgerr.InvalidPassword) {
			break
		}
	}
	return conn, explainRefusal(err, config)
}

// passwordForms returns a password as libpq prepares it; then as it is, for a server without
// SCRAM; then as pgconn prepares it, which a verifier from format 1 may need. Most have one form.
func passwordForms(given string) []string {
	forms := slices.Compact([]string{password.Prepare(given), given})
	if form, err := driverProfile.String(given); err == nil && !slices.Contains(forms, form) {
		forms = append(forms, form)
	}
	return forms
}

func isLocalHost(host string) bool {
	return host == "localhost" || filepath.IsAbs(host) || net.ParseIP(host).IsLoopback()
}
