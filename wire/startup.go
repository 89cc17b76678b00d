package wire

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/binary"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// authenticationTime is how long a client has to get in.
const authenticationTime = time.Minute

// The codes that stand in place of a protocol version.
const (
	cancelRequest = 80877102
	tlsRequest    = 80877103
	gssRequest    = 80877104
)

// startup returns a session, or nil if the connection is to end.
func (c *conn) startup() (*session.Session, error) {
	timer := time.AfterFunc(authenticationTime, func() {
		c.Interrupt(pgerr.New(pgerr.QueryCanceled, "canceling authentication due to timeout"))
	})
	defer timer.Stop()
	for {
		body, err := c.receiveSmall()
		if err != nil {
			return nil, err
		}
		if len(body) < 4 {
			return nil, violation("invalid length of startup packet")
		}
		code := binary.BigEndian.Uint32(body)
		major, minor := code>>16, code&0xffff
		switch {
		case code == cancelRequest:
			if len(body) > 8 {
				pid, secret := binary.BigEndian.Uint32(body[4:]), body[8:]
				c.server.engine.Cancel(pid, secret)
			}
			return nil, nil
		case code == tlsRequest || code == gssRequest:
			if err := c.negotiate(code == tlsRequest && c.offersTLS()); err != nil {
				return nil, err
			}
		case major != 3:
			return nil, pgerr.New(pgerr.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0", major, minor)
		default:
			return c.connect(minor, body[4:])
		}
	}
}

// connect answers a start-up packet.
func (c *conn) connect(minorVersion uint32, parameters []byte) (*session.Session, error) {
	startup, unknown, err := readParameters(parameters)
	if err != nil {
		return nil, err
	}
	if address, ok := c.raw.RemoteAddr().(*net.TCPAddr); ok {
		startup.Address = address.String()
	}
	if secure, ok := c.stream.(*tls.Conn); ok {
		startup.Encryption = describeEncryption(secure.ConnectionState())
	}
	if minorVersion > 0 || unknown != nil {
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: unknown})
	}
	if startup.User == "" {
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	startup.Database = cmp.Or(startup.Database, startup.User)
	if v := c.vouched; v != nil {
		startup.User, startup.Address = v.Role, v.Address
		if v.TLS != nil {
			startup.Encryption = describeEncryption(*v.TLS)
		}
	} else if err := c.authenticate(startup.User); err != nil {
		return nil, err
	}
	c.send(&pgproto3.AuthenticationOk{})
	s, err := c.server.engine.Connect(startup, c)
	if err != nil {
		return nil, err
	}
	c.send(&pgproto3.BackendKeyData{ProcessID: s.PID(), SecretKey: s.Secret[:]})
	return s, nil
}

// readParameters returns what a start-up packet asks for, and the names of its extensions of the protocol, of which none is known.
// Each name and each value ends in a NUL, and one more NUL ends the list.
func readParameters(parameters []byte) (startup session.Startup, unknown []string, _ error) {
	// A client in another encoding must not put invalid text into pg_stat_activity.
	words := strings.Split(strings.ToValidUTF8(string(parameters), "?"), "\x00")
	if !bytes.HasSuffix(parameters, []byte{0}) || len(words)%2 != 0 || words[len(words)-2] != "" {
		return startup, nil, violation("invalid startup packet layout: expected terminator as last byte")
	}
	for pair := range slices.Chunk(words[:len(words)-2], 2) {
		name, value := pair[0], pair[1]
		switch {
		case name == "user":
			startup.User = value
		case name == "database":
			startup.Database = value
		case name == "options":
			given, err := commandLineSettings(value)
			if err != nil {
				return startup, nil, err
			}
			startup.Settings = append(given, startup.Settings...) // so that the packet's own settings win
		case name == "replication":
			if on, ok := settings.ParseBool(value); on || !ok {
				return startup, nil, pgerr.Unsupported("replication")
			}
		case strings.HasPrefix(name, "_pq_."):
			unknown = append(unknown, name)
		default:
			startup.Settings = append(startup.Settings, [2]string{name, value})
		}
	}
	return startup, unknown, nil
}

// commandLineSettings reads the options parameter: -c name=value and --name=value, with backslash escapes.
func commandLineSettings(options string) (pairs [][2]string, err error) {
	// A NUL cannot occur in a parameter, so it stands in for an escaped space.
	words := strings.Fields(strings.NewReplacer(`\\`, `\`, `\ `, "\x00").Replace(options))
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, ok := strings.Cut(strings.ReplaceAll(word, "\x00", " "), "=")
		isSetting := strings.HasPrefix(name, "-c") || strings.HasPrefix(name, "--")
		if !ok || !isSetting {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		name = strings.ReplaceAll(name[2:], "-", "_")
		pairs = append(pairs, [2]string{name, value})
	}
	return pairs, nil
}
