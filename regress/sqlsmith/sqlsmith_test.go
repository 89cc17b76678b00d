//go:build sqlsmith

package sqlsmith

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/gpgo/gpgo/regress/rig"
)

var duration = flag.Duration("for", time.Minute, "how long SQLsmith runs")

// statements starts SQLsmith, which reads the catalogs and then only prints.
func statements(t *testing.T, url string, flags ...string) *bufio.Scanner {
	smith := exec.CommandContext(t.Context(), "sqlsmith", append(flags, "--dry-run", "--target="+url, fmt.Sprint("--seed=", *seed))...)
	smith.Stderr = t.Output()
	output, err := smith.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, smith.Start())
	t.Cleanup(func() { _ = smith.Wait() }) // the test's end has killed it
	scanner := bufio.NewScanner(output)
	scanner.Buffer(nil, 64<<20)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if statement, _, ok := bytes.Cut(data, []byte(";\n")); ok {
			return len(statement) + 2, statement, nil
		}
		return 0, nil, nil
	})
	return scanner
}

func TestSQLsmith(t *testing.T) {
	p := newProbe(t)
	// The system catalogs outnumber the tables by far, so they get only one statement in eight.
	everything, tables := statements(t, p.url), statements(t, p.url, "--exclude-catalog")
	for i, end := 0, time.Now().Add(*duration); time.Now().Before(end); i++ {
		source := tables
		if i%8 == 0 {
			source = everything
		}
		if !source.Scan() {
			t.Fatal("sqlsmith has stopped:", source.Err())
		}
		p.try(source.Text(), "500ms")
	}
}
