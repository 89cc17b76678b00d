package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// waitForPeak waits for a started command, and returns the most bytes that it had
// resident, or zero without Linux's /proc. The figure that wait(2) gives would
// begin at this program's own, DuckDB included.
func waitForPeak(cmd *exec.Cmd) (peak int64, err error) {
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			return peak, err
		case <-time.After(50 * time.Millisecond):
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // it may just have ended
		if match := highWaterMark.FindSubmatch(status); match != nil {
			kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64)
			peak = max(peak, kilobytes<<10)
		}
	}
}
