package files

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gpgo/gpgo/regress/rig"
)

// fileServer speaks gpfdist's protocol on a bare socket, since net/http would hide the case of the headers.
// No package has the real program.
type fileServer struct {
	address string

	mu sync.Mutex
	// requests has the headers of each, with its body under "".
	requests []map[string]string
}

func startFileServer(t *testing.T, responses map[string]string) *fileServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	s := &fileServer{address: listener.Addr().String()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			response, found := responses[s.readRequest(bufio.NewReader(conn))]
			if !found {
				response = "HTTP/1.0 404 file not found\r\n\r\n"
			}
			_, _ = io.WriteString(conn, response)
			_ = conn.Close()
		}
	}()
	return s
}

func (s *fileServer) readRequest(in *bufio.Reader) (methodAndPath string) {
	first, _ := in.ReadString('\n')
	request := map[string]string{}
	for line, _ := in.ReadString('\n'); len(line) > 2; line, _ = in.ReadString('\n') {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		request[name] = value
	}
	length, _ := strconv.Atoi(request["Content-Length"])
	body := make([]byte, length)
	_, _ = io.ReadFull(in, body)
	request[""] = string(body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	methodAndPath, _, _ = strings.Cut(first, " HTTP/")
	return methodAndPath
}

func (s *fileServer) taken() []map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func frame(kind byte, body string) string {
	return string(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(body)))) + body
}

func block(file string, line uint64, rows string) string {
	number := func(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }
	return frame('F', file) + frame('O', number(0)) + frame('L', number(line)) + frame('D', rows)
}

const (
	plainOK  = "HTTP/1.0 200 ok\r\n\r\n"
	framedOK = "HTTP/1.0 200 ok\r\nX-GP-PROTO: 1\r\n\r\n"
)

func TestReadingFromGpfdist(t *testing.T) {
	s := start(t)
	server := startFileServer(t, map[string]string{
		"GET /sales*.csv": framedOK + block("a.csv", 2, "1\n2\n") + block("a.csv", 4, "x\n") + block("b.csv", 2, "y\n3\n") + frame('D', ""),
		"GET /plain":      plainOK + "1\n2\n",
		"GET /empty":      framedOK + frame('D', ""),
		"GET /cut":        framedOK + block("a.csv", 2, "1\n"),
		"GET /failed":     framedOK + block("a.csv", 2, "1\n") + frame('E', "line too long"),
	})
	create := func(path string) string {
		return fmt.Sprintf("drop external table if exists e; create external table e (n int) location ('gpfdist://%s/%s') "+
			"format 'csv' (header) log errors segment reject limit 9; select sum(n) from e", server.address, path)
	}
	s.expect(create("sales*.csv"), "6")
	s.expect("select split_part(filename, ' ', 2), linenum from gp_read_error_log('e')", "[a.csv]|4; [b.csv]|2")
	s.expect("select count(*) from e a, e b", "9")
	requests := server.taken()
	for name, want := range map[string]string{"X-GP-PROTO": "1", "X-GP-CSVOPT": "m1x 34q 34n0h1", "X-GP-SEGMENT-ID": "0", "X-GP-SEGMENT-COUNT": "1"} {
		if requests[0][name] != want {
			t.Errorf("%s is %q", name, requests[0][name])
		}
	}
	if requests[1]["X-GP-XID"] == requests[2]["X-GP-XID"] {
		t.Error("two scans would share one pass over the files")
	}
	s.expect(create("plain"), "3")
	s.expect(create("empty"), "")
	s.refuse(create("cut"), "58030", "before the end")
	s.refuse(create("failed"), "line too long")
	s.refuse(create("missing"), "58P01")
}

func TestWritingToGpfdist(t *testing.T) {
	s := start(t)
	server := startFileServer(t, map[string]string{"POST /out": plainOK})
	s.do("create writable external table w (n int) location ('gpfdist://" + server.address + "/out') format 'text'")
	s.refuse("insert into w select 1 / (50000 - i) from generate_series(1, 50000) i", "22012")
	s.do("insert into w select generate_series(1, 50000)")
	requests := server.taken()
	var rows string
	for i, r := range requests {
		isFirst, isLast := i == 0, i == len(requests)-1
		isWholeRows := strings.HasSuffix(r[""], "\n")
		if r["X-GP-SEQ"] != strconv.Itoa(i+1) || (r["X-GP-DONE"] == "1") != isLast || isWholeRows == (isFirst || isLast) || r["X-GP-PROTO"] != "0" {
			t.Errorf("request %d is %.200v", i, r)
		}
		rows += r[""]
	}
	if rows != lines(50000, strconv.Itoa) {
		t.Errorf("the server got %d other bytes", len(rows))
	}
}
