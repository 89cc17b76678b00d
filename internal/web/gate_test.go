package web

import (
	"log/slog"
	"maps"
	"net"
	"net/http"
	"testing"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/internal/peer"
)

// verifiers has the roles that may log in.
type verifiers map[string]string

func (v verifiers) MayLogIn(role string) bool {
	_, exists := v[role]
	return exists
}

func (v verifiers) Verifier(role string) (string, bool) { return v[role], v[role] != "" }

func TestGateOnLoopback(t *testing.T) {
	verifier, err := password.Verifier("secret")
	if err != nil {
		t.Fatal(err)
	}
	logger := slog.New(slog.DiscardHandler)
	gate := &Gate{Roles: verifiers{"ann": verifier, "owner": ""}, OwnerPassword: "kept", Logger: logger}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stop := Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if role, given, _ := r.BasicAuth(); gate.Authenticate(r, role, given) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}), nil, logger)
	t.Cleanup(func() { _ = stop() })

	for _, c := range []struct {
		name, role, password, host string
		header                     http.Header
		admitted                   bool
	}{
		{name: "right password", role: "ann", password: "secret", admitted: true},
		{name: "right password by a proxy", role: "ann", password: "secret", host: "db.example", admitted: true},
		{name: "wrong password", role: "ann", password: "kept"},
		{name: "no such role", role: "bob"},
		{name: "the owner", role: "owner", admitted: peer.KnowsTCP()},
		{name: "the owner's password", role: "owner", password: "kept", admitted: true},
		{name: "a rebound name", role: "owner", host: "db.example"},
		{name: "a forwarded client", role: "owner", header: http.Header{"X-Forwarded-For": {"192.0.2.1"}}},
		{name: "another site's page", role: "owner", header: http.Header{"Sec-Fetch-Site": {"cross-site"}}},
	} {
		request, err := http.NewRequest(http.MethodGet, "http://"+listener.Addr().String(), nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = c.host
		maps.Copy(request.Header, c.header)
		request.SetBasicAuth(c.role, c.password)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if admitted := response.StatusCode == http.StatusOK; admitted != c.admitted {
			t.Errorf("%s: admitted is %v", c.name, admitted)
		}
	}
}
