package gpgo

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/gpgo/gpgo/console"
	"github.com/gpgo/gpgo/internal/certificate"
	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/internal/peer"
	"github.com/gpgo/gpgo/internal/socket"
	"github.com/gpgo/gpgo/internal/web"
	"github.com/gpgo/gpgo/lake/rest"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/wire"
)

// listeners are the ways into a server.
type listeners struct {
	tcp     net.Listener
	sockets []net.Listener
	// metrics and http may be nil.
	metrics, http net.Listener
}

func listen(config Config, undo *cleanup) (_ *listeners, err error) {
	l := &listeners{}
	*undo = append(*undo, l.close)
	l.tcp, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(config.Listen, "127.0.0.1"), strconv.Itoa(config.Port)))
	if err != nil {
		return nil, err
	}
	if config.Metrics != "" {
		if l.metrics, err = net.Listen("tcp", config.Metrics); err != nil {
			return nil, err
		}
	}
	if config.HTTP != "" {
		if l.http, err = net.Listen("tcp", config.HTTP); err != nil {
			return nil, err
		}
	}
	return l, l.listenOnSockets(config)
}

// listenOnSockets needs every directory that was asked for, and makes do with the usual ones that it can get.
func (l *listeners) listenOnSockets(config Config) error {
	dirs := config.SocketDirs
	if dirs == nil {
		dirs = socket.UsualDirs
	}
	for _, dir := range dirs {
		listener, err := socket.Listen(dir, l.address().Port)
		switch {
		case err == nil:
			l.sockets = append(l.sockets, listener)
		case config.SocketDirs != nil:
			return err
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
			// Most users cannot write to /var/run/postgresql.
		default:
			config.Logger.Warn("clients that look for a Unix socket in this directory will not reach this server", "directory", dir, "error", err)
		}
	}
	return nil
}

// close closes the listeners that no server has closed.
func (l *listeners) close() (all error) {
	for _, listener := range append([]net.Listener{l.tcp, l.metrics, l.http}, l.sockets...) {
		if listener == nil {
			continue
		}
		if err := listener.Close(); !errors.Is(err, net.ErrClosed) {
			all = errors.Join(all, err)
		}
	}
	return all
}

func (l *listeners) address() *net.TCPAddr { return l.tcp.Addr().(*net.TCPAddr) }

func (l *listeners) socketDirs() (dirs []string) {
	for _, listener := range l.sockets {
		dirs = append(dirs, filepath.Dir(listener.Addr().String()))
	}
	return dirs
}

func beyondLoopback(listener net.Listener) bool {
	return listener != nil && !peer.IsLocal(listener.Addr())
}

// offersTLS reports whether SQL clients can have TLS. On loopback alone, it would cost time and protect nothing.
func (l *listeners) offersTLS(config Config) bool { return config.TLS != nil || beyondLoopback(l.tcp) }

// settings returns those that tell sessions how clients reach the server.
func (l *listeners) settings(config Config) map[string]string {
	return map[string]string{
		"listen_addresses":        l.address().IP.String(),
		"port":                    strconv.Itoa(l.address().Port),
		"unix_socket_directories": strings.Join(l.socketDirs(), ","),
		"ssl":                     strconv.FormatBool(l.offersTLS(config)),
	}
}

// serve begins to admit clients.
func (s *Server) serve(config Config, l *listeners, engine *session.Engine, undo *cleanup) error {
	if beyondLoopback(l.tcp) && !engine.HasPasswords() {
		return fmt.Errorf("cannot listen on %s: beyond loopback a password is needed, and no role has one", config.Listen)
	}
	encryption := config.TLS
	if encryption == nil && (beyondLoopback(l.tcp) || beyondLoopback(l.metrics) || beyondLoopback(l.http)) {
		own, err := certificate.Keep(config.Dir, config.Listen)
		if err != nil {
			return err
		}
		encryption = &tls.Config{Certificates: []tls.Certificate{own}, MinVersion: tls.VersionTLS12}
		s.fingerprint = certificate.Fingerprint(own)
	}
	options := wire.Options{
		AllowPlaintext: config.AllowPlaintext,
		MaxConnections: 2*config.MaxConnections + 10,
		Logger:         config.Logger,
	}
	if l.offersTLS(config) {
		options.TLS = encryption
	}
	if !peer.KnowsTCP() {
		options.OwnerPassword = ownerPassword(config)
		s.password = cmp.Or(s.password, options.OwnerPassword)
	}
	server := wire.Serve(append([]net.Listener{l.tcp}, l.sockets...), engine, options)
	*undo = append(*undo, server.Close)
	gate := &web.Gate{Roles: engine, AllowPlaintext: config.AllowPlaintext, OwnerPassword: options.OwnerPassword, Logger: config.Logger}
	if l.metrics != nil {
		*undo = append(*undo, web.Serve(l.metrics, web.Monitoring(gate), encryption, config.Logger))
	}
	if l.http != nil {
		s.httpAddress = l.http.Addr().(*net.TCPAddr)
		pages := console.New(gate, server.Dial)
		*undo = append(*undo, pages.Close, web.Serve(l.http, routes(gate, engine, pages), encryption, config.Logger))
	}
	return nil
}

// routes returns all that Config.HTTP serves.
func routes(gate *web.Gate, engine *session.Engine, pages *console.Console) http.Handler {
	mux := web.Monitoring(gate)
	rest.Mount(mux, engine.Publisher(), gate)
	pages.Mount(mux)
	return mux
}

// ownerPassword returns the password by which the server's owner is known where the kernel cannot say.
func ownerPassword(config Config) string {
	kept, err := password.KeepOwner()
	if err != nil {
		config.Logger.Warn("could not keep the owner's password, so roles without one must use the Unix socket", "error", err)
		return rand.Text() // which URL still gives to the program that started the server
	}
	path, _ := password.OwnerFile() // KeepOwner has found it
	config.Logger.Info("this system cannot say who a TCP client is, so roles without a password take the one in a file", "file", path)
	return kept
}
