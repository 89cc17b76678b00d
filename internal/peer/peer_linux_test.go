package peer

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func listen(t *testing.T, network, address string) net.Listener {
	if !KnowsTCP() {
		t.Skip("this kernel lacks sock_diag")
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func accept(t *testing.T, listener net.Listener) net.Conn {
	conn := must(listener.Accept())
	t.Cleanup(func() { conn.Close() })
	return conn
}

func expectSelf(t *testing.T, conn net.Conn) {
	t.Helper()
	if uid, err := User(conn); err != nil || uid != os.Geteuid() {
		t.Errorf("got user %d, %v; want %d", uid, err, os.Geteuid())
	}
}

func TestOpenConnectionsHaveAUser(t *testing.T) {
	for _, c := range [][2]string{{"unix", filepath.Join(t.TempDir(), "s")}, {"tcp", "127.0.0.1:0"}, {"tcp", "127.0.0.9:0"}, {"tcp", "[::1]:0"}} {
		t.Run(c[0], func(t *testing.T) {
			listener := listen(t, c[0], c[1])
			client := must(net.Dial(c[0], listener.Addr().String()))
			defer client.Close()
			expectSelf(t, accept(t, listener))
		})
	}
}

func TestMappedAddress(t *testing.T) {
	listener := listen(t, "tcp", "127.0.0.1:0")
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Skip(err)
	}
	defer unix.Close(fd)
	address := listener.Addr().(*net.TCPAddr)
	if err := unix.Connect(fd, &unix.SockaddrInet6{Addr: [16]byte(address.IP.To16()), Port: address.Port}); err != nil {
		t.Fatal(err)
	}
	expectSelf(t, accept(t, listener))
}

func TestClientThatLeftHasNoUser(t *testing.T) {
	reset := func(client *net.TCPConn) {
		_ = client.SetLinger(0)
		client.Close()
	}
	for name, leave := range map[string]func(client *net.TCPConn) (successor io.Closer){
		"closed": func(client *net.TCPConn) io.Closer { client.Close(); return client },
		"reset":  func(client *net.TCPConn) io.Closer { reset(client); return client },
		"another listens on its port": func(client *net.TCPConn) io.Closer {
			reset(client)
			return must(net.Listen("tcp", client.LocalAddr().String()))
		},
		"another connects from its port": func(client *net.TCPConn) io.Closer {
			reset(client)
			return must(net.DialTCP("tcp", client.LocalAddr().(*net.TCPAddr), client.RemoteAddr().(*net.TCPAddr)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			listener := listen(t, "tcp", "127.0.0.1:0")
			// No other test takes ports on this address.
			client := must(net.DialTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 77)}, listener.Addr().(*net.TCPAddr)))
			server := accept(t, listener)
			defer leave(client).Close()
			if uid, err := User(server); err == nil {
				t.Errorf("got user %d", uid)
			}
		})
	}
}
