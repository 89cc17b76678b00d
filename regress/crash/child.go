package crash

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo"
)

const dirVariable, segmentsVariable = "GPGO_CHILD_DIR", "GPGO_CHILD_SEGMENTS"

// Child is a server in a process of its own, so that a test can kill it.
type Child struct {
	URL     string
	process *exec.Cmd
}

// ServeIfChild must be called first in TestMain. In a process that StartChild
// made, it serves until the parent is gone, and does not return.
func ServeIfChild() {
	segments, err := strconv.Atoi(os.Getenv(segmentsVariable))
	if err != nil {
		return
	}
	server, err := gpgo.Start(gpgo.Config{Dir: os.Getenv(dirVariable), Segments: segments})
	if err == nil {
		fmt.Println(server.URL())
		_, err = io.Copy(io.Discard, os.Stdin)
	}
	fmt.Fprintln(os.Stderr, "the child server stopped:", err)
	os.Exit(1)
}

// StartChild runs the test's own binary as a server on a data directory.
func StartChild(dir string, segments int) (*Child, error) {
	process := exec.Command(os.Args[0])
	process.Env = append(os.Environ(), dirVariable+"="+dir, segmentsVariable+"="+strconv.Itoa(segments))
	process.Stderr = os.Stderr
	_, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	url, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return nil, errors.Join(err, process.Wait())
	}
	return &Child{strings.TrimSpace(url), process}, nil
}

// Kill ends the server as kill -9 does.
func (c *Child) Kill() error {
	if err := c.process.Process.Kill(); err != nil {
		return err
	}
	if err := c.process.Wait(); c.process.ProcessState.Exited() {
		return fmt.Errorf("the server had stopped by itself: %w", err)
	}
	return nil
}
