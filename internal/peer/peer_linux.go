package peer

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func unixUser(conn *net.UnixConn) (int, error) {
	credentials, err := withDescriptor(conn, func(fd int) (*unix.Ucred, error) {
		return unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	if err != nil {
		return 0, err
	}
	return mappedUser(credentials.Uid)
}

var errClosed = errors.New("the connection is closed")

// The TCP states of a connection whose client can still read: it is open, or the client has only stopped writing.
var (
	openClientStates = []uint8{unix.BPF_TCP_ESTABLISHED, unix.BPF_TCP_FIN_WAIT1, unix.BPF_TCP_FIN_WAIT2}
	openServerStates = []uint8{unix.BPF_TCP_ESTABLISHED, unix.BPF_TCP_CLOSE_WAIT}
)

// tcpUser looks the other end up by its addresses and ports. A client could send its
// statements and leave before the lookup, so each way of mistaking it is ruled out.
func tcpUser(conn *net.TCPConn) (int, error) {
	client, err := findSocket(conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr))
	if err != nil {
		return 0, err
	}
	// A closed socket lingers without an inode, and reports root as its user.
	// Once it is gone, the lookup finds any listener on its port.
	if client.Inode == 0 || !slices.Contains(openClientStates, client.State) {
		return 0, errClosed
	}
	// Another user can connect from the same port, but only after this connection has ended.
	// So if it is open after the lookup, the lookup found its own client.
	server, err := withDescriptor(conn, func(fd int) (*unix.TCPInfo, error) {
		return unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	})
	if err != nil {
		return 0, err
	}
	if !slices.Contains(openServerStates, server.State) {
		return 0, errClosed
	}
	return mappedUser(client.UID)
}

// The messages of sock_diag(7).
type (
	socketID struct {
		LocalPort, RemotePort [2]byte
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                [2]uint32
	}
	diagRequest struct {
		Header                          unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              socketID
	}
	diagReply struct {
		Family, State, Timer, Retransmits uint8
		ID                                socketID
		Expires, ReadQueue, WriteQueue    uint32
		UID, Inode                        uint32
	}
)

func newDiagRequest(local, remote *net.TCPAddr) diagRequest {
	const all = ^uint32(0)
	r := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: all}
	r.Header = unix.NlMsghdr{Len: uint32(binary.Size(r)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	r.ID.Cookie = [2]uint32{all, all}
	localIP, remoteIP := local.IP, remote.IP
	// The kernel files an IPv6 socket with mapped addresses under IPv4.
	if localIP.To4() != nil {
		r.Family, localIP, remoteIP = unix.AF_INET, localIP.To4(), remoteIP.To4()
	}
	copy(r.ID.Local[:], localIP)
	copy(r.ID.Remote[:], remoteIP)
	binary.BigEndian.PutUint16(r.ID.LocalPort[:], uint16(local.Port))
	binary.BigEndian.PutUint16(r.ID.RemotePort[:], uint16(remote.Port))
	return r
}

// findSocket describes the TCP socket that would get a packet sent from remote to local.
func findSocket(local, remote *net.TCPAddr) (found diagReply, _ error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return found, err
	}
	defer unix.Close(fd)
	request, err := binary.Append(nil, binary.NativeEndian, newDiagRequest(local, remote))
	if err != nil {
		return found, err
	}
	if err := unix.Sendto(fd, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return found, err
	}
	// The kernel has queued its reply by the time that the request is sent.
	buffer := make([]byte, 4096)
	size, sender, err := unix.Recvfrom(fd, buffer, unix.MSG_DONTWAIT)
	if err != nil {
		return found, err
	}
	if sender, ok := sender.(*unix.SockaddrNetlink); !ok || sender.Pid != 0 {
		return found, errors.New("the reply is not the kernel's")
	}
	replies, err := syscall.ParseNetlinkMessage(buffer[:size])
	if err != nil {
		return found, err
	}
	if len(replies) == 0 || replies[0].Header.Type != unix.SOCK_DIAG_BY_FAMILY {
		return found, errors.New("the kernel knows no such socket")
	}
	_, err = binary.Decode(replies[0].Data, binary.NativeEndian, &found)
	return found, err
}

// mappedUser refuses the id under which a user namespace shows all the users outside it.
func mappedUser(uid uint32) (int, error) {
	if overflow, inUse := overflowUser(); inUse && int(uid) == overflow {
		return 0, errors.New("it may be outside the server's user namespace")
	}
	return int(uid), nil
}

var overflowUser = sync.OnceValues(func() (uid int, inUse bool) {
	uid = 65534
	if text, err := os.ReadFile("/proc/sys/kernel/overflowuid"); err == nil {
		uid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
	}
	mapping, err := os.ReadFile("/proc/self/uid_map")
	mapsEveryUser := slices.Equal(strings.Fields(string(mapping)), []string{"0", "0", "4294967295"})
	return uid, err == nil && !mapsEveryUser
})
