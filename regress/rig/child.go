package rig

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/gpgo/gpgo"
)

const dirVariable, segmentsVariable = "GPGO_CHILD_DIR", "GPGO_CHILD_SEGMENTS"

// Child is a server in a process of its own, so that a test can kill it.
type Child struct {
	URL     string
	t       testing.TB
	process *exec.Cmd
}

// Main is the TestMain of a package that calls StartChild. In the child it
// serves until the parent is gone.
func Main(m *testing.M) {
	segments, err := strconv.Atoi(os.Getenv(segmentsVariable))
	if err != nil {
		m.Run()
		return
	}
	// It has no Unix socket, which a kill would leave behind.
	server, err := gpgo.Start(gpgo.Config{Dir: os.Getenv(dirVariable), Segments: segments, SocketDirs: []string{}})
	if err == nil {
		fmt.Println(server.URL())
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	fmt.Fprintln(os.Stderr, "the child server stopped:", err)
	os.Exit(1)
}

// StartChild runs the test's own binary as a server on a data directory.
func StartChild(t testing.TB, dir string, segments int) *Child {
	t.Helper()
	process := exec.CommandContext(t.Context(), os.Args[0])
	process.Env = append(os.Environ(), dirVariable+"="+dir, segmentsVariable+"="+strconv.Itoa(segments))
	process.Stderr = os.Stderr
	_, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	Must(t, errors.Join(inErr, outErr))
	Must(t, process.Start())
	url, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(errors.Join(err, process.Wait()))
	}
	return &Child{strings.TrimSpace(url), t, process}
}

// Kill ends the server as kill -9 does.
func (c *Child) Kill() {
	c.t.Helper()
	Must(c.t, c.process.Process.Kill())
	if err := c.process.Wait(); c.process.ProcessState.Exited() {
		c.t.Fatalf("the server had stopped by itself: %v", err)
	}
}
