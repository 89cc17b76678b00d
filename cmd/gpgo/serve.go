package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/certificate"
	"github.com/gpgo/gpgo/internal/memory"
)

// size is a flag's number of bytes. As in PostgreSQL, a kB is 1,024 of them.
type size int64

var decimalUnit = regexp.MustCompile(`(?i)([kmgt])b?$`)

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(decimalUnit.ReplaceAllString(text, "${1}iB"))
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return errors.New("expected a size such as 512MB or 4GB")
	}
	*s = size(bytes)
	return nil
}

func (s *size) String() string { return strconv.FormatInt(int64(*s), 10) }
func (*size) Type() string     { return "size" }

type serveFlags struct {
	config                        gpgo.Config
	passwordFile, tlsCert, tlsKey string
	logFormat                     string
	profilePort                   int
}

func serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a server until SIGINT or SIGTERM",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.config.Dir, "data", "./gpgo-data", "data directory, created if it is missing")
	flags.IntVar(&f.config.Port, "port", 5432, "TCP port; 0 picks a free one")
	flags.StringVar(&f.config.Listen, "listen", "127.0.0.1", "address to listen on; beyond loopback, clients need a password and TLS")
	flags.StringSliceVar(&f.config.SocketDirs, "socket-dir", nil, "directories for the Unix socket, or '' for none (default: /var/run/postgresql and /tmp)")
	flags.IntVar(&f.config.Segments, "segments", 0, "number of segments (default: one for each core, at least 2)")
	flags.Var((*size)(&f.config.MemoryLimit), "memory-limit", "memory to use, such as 4GB (default: half of the machine's or container's)")
	flags.IntVar(&f.config.MaxConnections, "max-connections", 500, "sessions that may be open at once")
	flags.StringVar(&f.passwordFile, "password-file", "", "file with the password of the superuser postgres (or set GPGO_PASSWORD)")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "PEM certificate for TLS (default: beyond loopback, one that the server makes)")
	flags.StringVar(&f.tlsKey, "tls-key", "", "PEM key of the certificate")
	flags.BoolVar(&f.config.AllowPlaintext, "allow-plaintext", false, "admit clients from beyond loopback without TLS")
	flags.StringVar(&f.config.Metrics, "metrics", "", "address, such as 127.0.0.1:9187, on which to serve /metrics and /health")
	flags.StringVar(&f.config.HTTP, "http", "", "address, such as 127.0.0.1:8080, of the console and the rest of the HTTP interface; beyond loopback, clients need a password and TLS")
	flags.StringVar(&f.config.Archive, "archive", "", "folder or s3:// URL that gets backups and every commit, for gpgo restore")
	flags.Var((*period)(&f.config.ArchiveRetention), "archive-retention", "how far back the archive reaches, such as 36h or 30d, or forever (default: 7d)")
	flags.StringVar(&f.logFormat, "log-format", "text", "form of the log on standard error: text or json")
	flags.DurationVar(&f.config.LogSlowerThan, "log-min-duration-statement", 0, "log statements that take at least this long, such as 500ms")
	flags.IntVar(&f.profilePort, "pprof", 0, "loopback port on which to serve Go's profiles, at /debug/pprof")
	return cmd
}

// complete fills in what the flags only point to.
func (f *serveFlags) complete(cmd *cobra.Command) error {
	switch {
	case f.config.Dir == "":
		return errors.New("--data must name a directory")
	case cmd.Flags().Changed("segments") && f.config.Segments == 0:
		return errors.New("--segments must be at least 1")
	case f.config.MaxConnections == 0:
		return errors.New("--max-connections must be at least 1")
	case f.logFormat != "text" && f.logFormat != "json":
		return errors.New("--log-format must be text or json")
	case (f.tlsCert == "") != (f.tlsKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	f.config.MemoryLimit = cmp.Or(f.config.MemoryLimit, gpgo.DefaultMemoryLimit())
	f.config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if f.logFormat == "json" {
		f.config.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	}
	f.config.Password = os.Getenv("GPGO_PASSWORD")
	if f.passwordFile != "" {
		var err error
		if f.config.Password, err = readPassword(f.passwordFile); err != nil {
			return err
		}
	}
	if f.tlsCert != "" {
		pair, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
		if err != nil {
			return fmt.Errorf("could not load the TLS certificate and key: %w", err)
		}
		f.config.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	return nil
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	if err := f.complete(cmd); err != nil {
		return err
	}
	memory.TuneCollector(f.config.MemoryLimit)
	if f.profilePort != 0 {
		if err := serveProfiles(f.profilePort); err != nil {
			return err
		}
	}
	server, err := gpgo.Start(f.config)
	if taken, ok := errors.AsType[*net.OpError](err); ok && errors.Is(err, syscall.EADDRINUSE) && strings.HasSuffix(taken.Addr.String(), fmt.Sprint(":", f.config.Port)) {
		return fmt.Errorf("%w; choose another with --port", err)
	} else if err != nil {
		return err
	}
	_, _ = fmt.Fprint(cmd.OutOrStdout(), f.greeting(server))
	<-cmd.Context().Done()
	return server.Close()
}

// greeting says how to reach a server that has started.
func (f *serveFlags) greeting(server *gpgo.Server) string {
	var text strings.Builder
	fmt.Fprintf(&text, "gpgo is serving %s on %s\n", f.config.Dir, server.Addr())
	if dirs := server.SocketDirs(); len(dirs) > 0 {
		fmt.Fprintf(&text, "Its Unix socket is in %s\n", strings.Join(dirs, " and "))
	}
	if fingerprint := server.Fingerprint(); fingerprint != "" {
		fmt.Fprintf(&text, "Its TLS certificate is %s, with SHA-256 fingerprint %s\n", filepath.Join(f.config.Dir, certificate.File), fingerprint)
	}
	if address := server.HTTPAddr(); address != nil {
		fmt.Fprintf(&text, "Its console is at %s\n", consoleURL(*address))
	}
	fmt.Fprintf(&text, "Connect with: psql postgres://postgres@%s/postgres\n", server.Addr())
	return text.String()
}

func readPassword(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("could not read the password: %w", err)
	}
	password := strings.TrimRight(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n")
	if password == "" {
		return "", fmt.Errorf("password file %s is empty", file)
	}
	return password, nil
}

func consoleURL(address net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if address.IP.IsLoopback() {
		return "http://" + address.String() + "/"
	}
	return "https://" + address.String() + "/"
}
