package rig

import (
	"context"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// Stranger is an operating-system user that runs no server.
const Stranger = 54321

// DialAsStranger returns a function that opens connections as Stranger. Only root can, so it skips the test for others.
func DialAsStranger(t testing.TB) func(ctx context.Context, network, address string) (net.Conn, error) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	return func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			// The bare system call changes only this thread, which ends with the goroutine.
			runtime.LockOSThread()
			const unchanged = ^uintptr(0)
			if _, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, unchanged, Stranger, unchanged); errno != 0 {
				err = errno
				return
			}
			conn, err = new(net.Dialer).DialContext(ctx, network, address)
		}()
		<-done
		return conn, err
	}
}

// RemoteHost is an address beyond loopback that a private network has.
const RemoteHost = "192.0.2.1"

const privateNetworkVariable = "GPGO_CHILD_PRIVATE_NETWORK"

// InPrivateNetwork runs a top-level test's body in a network namespace of its own, where a
// server can listen on every address and still be out of reach. It skips the test if there can be none.
func InPrivateNetwork(t *testing.T, body func()) {
	if os.Getenv(privateNetworkVariable) != "" {
		addRemoteHost(t)
		body()
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), privateNetworkVariable+"=1")
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	if child.ProcessState == nil {
		t.Skipf("could not make a network namespace: %v", err)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// addRemoteHost brings up the loopback interface, with RemoteHost as a second address.
func addRemoteHost(t *testing.T) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	Must(t, err)
	defer unix.Close(fd)
	loopback, err := unix.NewIfreq("lo")
	Must(t, err)
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, loopback); err != nil {
		t.Skipf("could not set up the network namespace: %v", err)
	}
	alias, err := unix.NewIfreq("lo:1")
	Must(t, err)
	Must(t, alias.SetInet4Addr(net.ParseIP(RemoteHost).To4()))
	Must(t, unix.IoctlIfreq(fd, unix.SIOCSIFADDR, alias))
}
