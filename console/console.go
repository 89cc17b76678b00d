// Package console serves the pages in which a person queries and watches a server.
//
// It has no privileges of its own. A person logs in as a role, by the rules of the SQL protocol, and
// all that the pages do is SQL on connections of that role. The pages' source is in web, and bundle is what that builds.
//
// A login is a token that the page sends in a header. Unlike a cookie, no other site's
// request carries it, and no other server on the same host is sent it.
//
// This package is part of the engine's inside and has no stable API.
package console

import (
	"cmp"
	"embed"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/gpgo/gpgo/internal/web"
	"github.com/gpgo/gpgo/wire"
)

//go:embed bundle
var bundle embed.FS

// Console is the console of one server.
type Console struct {
	gate   *web.Gate
	logins *logins
}

// New returns a console, which the caller must Close once no request is running.
func New(gate *web.Gate, dial func(wire.Identity) (net.Conn, error)) *Console {
	return &Console{gate: gate, logins: newLogins(gate.Roles, dial)}
}

// Close ends all logins.
func (c *Console) Close() error {
	c.logins.close()
	return nil
}

// Mount adds the console's routes.
func (c *Console) Mount(mux *http.ServeMux) {
	files, _ := fs.Sub(bundle, "bundle") // it is embedded
	static := c.guard(http.FileServerFS(files))
	mux.Handle("GET /{$}", static)
	mux.Handle("GET /assets/{name}", static)
	mux.Handle("POST /api/login", c.guard(answer(c.logIn)))
	for name, handle := range map[string]func(*login, http.ResponseWriter, *http.Request) error{
		"logout": c.logOut,
		"query":  (*login).query,
		"run":    (*login).run,
		"cancel": (*login).cancel,
		"upload": (*login).upload,
		"load":   (*login).load,
	} {
		mux.Handle("POST /api/"+name, c.guard(answer(func(w http.ResponseWriter, r *http.Request) error {
			l := c.logins.find(tokenOf(r))
			if l == nil {
				return errLoggedOut
			}
			return handle(l, w, r)
		})))
	}
}

func tokenOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// contentPolicy lets the pages load nothing from elsewhere, run no script but their own, and lie in no other page.
// The editor writes style elements.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard refuses the requests of other sites, and those that anyone on the way could read.
func (c *Console) guard(next http.Handler) http.Handler {
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case web.IsLocal(r) && !web.IsEncrypted(r) && !web.NamesLoopback(r):
			http.Error(w, "Open the console as localhost or 127.0.0.1. A proxy must send one of them as the Host.", http.StatusMisdirectedRequest)
		case c.gate.IsPrivate(r):
			next.ServeHTTP(w, r)
		case r.Method == http.MethodGet:
			http.Redirect(w, r, "https://"+r.Host+"/", http.StatusFound)
		default:
			http.Error(w, web.ErrNeedsTLS.Error(), http.StatusForbidden)
		}
	}))
}

func (c *Console) logIn(w http.ResponseWriter, r *http.Request) error {
	var request struct{ Role, Password, Database string }
	const maxLogin = 64 << 10
	if err := readJSON(w, r, maxLogin, &request); err != nil {
		return err
	}
	if err := c.gate.Authenticate(r, request.Role, request.Password); err != nil {
		return &failure{status: http.StatusForbidden, Message: err.Error()}
	}
	who := wire.Identity{Role: request.Role, Address: r.RemoteAddr, TLS: web.TLSOf(r)}
	token, err := c.logins.add(r.Context(), who, cmp.Or(request.Database, request.Role))
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]string{"token": token})
}

func (c *Console) logOut(_ *login, w http.ResponseWriter, r *http.Request) error {
	c.logins.remove(tokenOf(r))
	return writeJSON(w, struct{}{})
}
