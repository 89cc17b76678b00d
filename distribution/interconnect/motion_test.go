package interconnect

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// runAll runs each body as a process, and returns their errors.
func runAll(processes []*Process, bodies ...func() error) []error {
	errs := make([]error, len(bodies))
	var wg sync.WaitGroup
	for i, body := range bodies {
		wg.Go(func() {
			defer processes[i].Exit()
			errs[i] = body()
		})
	}
	wg.Wait()
	return errs
}

func sending(m *Motion, from, to, batches int) func() error {
	return func() error {
		defer m.Finish(from)
		for i := range batches {
			if _, err := m.Send(from, to, &vector.Batch{Rows: i + 1}); err != nil {
				return err
			}
		}
		return nil
	}
}

// receiving reads a motion to its end, and adds up the batches' rows.
func receiving(m *Motion, to int, rows *int) error {
	for {
		b, err := m.Receive(to, AnySender, nil)
		if b == nil {
			return err
		}
		*rows += b.Rows
	}
}

// twoMotions has two receivers read two motions, each of which sends everything to one of them.
func twoMotions(sameOrder bool) (errs []error, rows [2]int) {
	var network Network
	processes := []*Process{network.NewProcess(1, 0), network.NewProcess(1, 1), network.NewProcess(2, 0), network.NewProcess(3, 0)}
	motions := [2]*Motion{network.NewMotion(1, 2, 1), network.NewMotion(1, 2, 1)}
	for i, m := range motions {
		m.AttachSender(0, processes[2+i])
		m.AttachReceiver(0, processes[0])
		m.AttachReceiver(1, processes[1])
	}
	reader := func(to, first int) func() error {
		return func() error {
			return errors.Join(receiving(motions[first], to, &rows[to]), receiving(motions[1-first], to, &rows[to]))
		}
	}
	errs = runAll(processes, reader(0, 0), reader(1, vector.Bit(!sameOrder)), sending(motions[0], 0, 1, 10), sending(motions[1], 0, 0, 10))
	return errs, rows
}

func TestMotionsDrainedInOneOrderFinish(t *testing.T) {
	errs, rows := twoMotions(true)
	if err := errors.Join(errs...); err != nil || rows != [2]int{55, 55} {
		t.Fatalf("got rows %v and error %v", rows, err)
	}
}

func TestMotionsDrainedInTwoOrdersReportTheirDeadlock(t *testing.T) {
	errs, _ := twoMotions(false)
	want := []string{
		"slice1 on segment 0 waits for rows from slice2 on segment 0.",
		"slice2 on segment 0 waits for room in its queue to slice1 on segment 1.",
		"slice1 on segment 1 waits for rows from slice3 on segment 0.",
		"slice3 on segment 0 waits for room in its queue to slice1 on segment 0.",
	}
	for _, err := range errs {
		if err == nil || pgerr.From(err).DetailText != strings.Join(want, "\n") {
			t.Fatalf("got %#v", err)
		}
	}
}

func TestAClosedReceiverHoldsUpNoSender(t *testing.T) {
	var network Network
	processes := []*Process{network.NewProcess(0, 0), network.NewProcess(1, 0)}
	m := network.NewMotion(1, 1, 1)
	m.AttachReceiver(0, processes[0])
	m.AttachSender(0, processes[1])
	errs := runAll(processes, func() error {
		defer m.Close(0)
		_, err := m.Receive(0, 0, nil)
		return err
	}, sending(m, 0, 0, 100))
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestFailureEndsAWait(t *testing.T) {
	var network Network
	processes := []*Process{network.NewProcess(0, 0), network.NewProcess(1, 0)}
	latch, failure := network.NewLatch("a job", processes[1:]), errors.New("canceled")
	errs := runAll(processes, func() error { return latch.Wait(processes[0]) }, func() error { network.Fail(failure); return nil })
	if !errors.Is(errs[0], failure) {
		t.Fatalf("got %v", errs[0])
	}
}
