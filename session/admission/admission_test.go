package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/catalog"
)

const poolBytes = 160 << 20

func newPool(objects ...catalog.Object) *Pool {
	c := new(catalog.Catalog)
	for _, o := range objects {
		c = c.With(o)
	}
	return NewPool(poolBytes, func() *catalog.Catalog { return c })
}

// atWork returns an account within a command of the given role.
func atWork(p *Pool, role catalog.OID) *Account {
	a := p.NewAccount(func() Stall { return NoStall })
	a.BeginCommand()
	a.Assign(role)
	return a
}

func costly(kept int64) Demand { return Demand{Cost: 1e9, Kept: kept} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// admitting asks for admission in the background, and returns whether that has been granted by now.
func admitting(t *testing.T, a *Account, demand Demand) func() bool {
	var admitted atomic.Bool
	go func() { admitted.Store(a.Admit(t.Context(), demand, 0) == nil) }()
	return func() bool {
		time.Sleep(4 * watchInterval)
		return admitted.Load()
	}
}

func TestSmallStatementsPassLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool()
		running := atWork(p, 0)
		must(t, running.Admit(t.Context(), costly(poolBytes), 0))
		large := admitting(t, atWork(p, 0), costly(poolBytes))
		if large() {
			t.Error("two statements got half of the memory each")
		}
		if !admitting(t, atWork(p, 0), costly(poolBytes/16))() || !admitting(t, atWork(p, 0), Demand{})() {
			t.Error("a small statement waited for a large one")
		}
		running.EndCommand()
		if !large() {
			t.Error("a large statement waited for small ones")
		}
	})
}

func TestAStalledStatementGivesUpItsShare(t *testing.T) {
	for _, stall := range []Stall{OnClient, OnLock} {
		synctest.Test(t, func(t *testing.T) {
			p := newPool()
			stalled := p.NewAccount(func() Stall { return stall })
			stalled.BeginCommand()
			must(t, stalled.Admit(t.Context(), costly(poolBytes), 0))
			if !admitting(t, atWork(p, 0), costly(poolBytes))() {
				t.Error("a statement waited for one that had stalled")
			}
		})
	}
}

func TestBorrowersSpillBeforeAnotherFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool()
		sorter := memory.Reservation{Budget: atWork(p, 0).Budget()}
		needy := memory.Reservation{Budget: atWork(p, 0).Budget()}
		if !sorter.Resize(poolBytes / 2) {
			t.Fatal("free memory was not lent")
		}
		outcome := make(chan error)
		go func() { outcome <- needy.Require(t.Context(), poolBytes/4*3) }()
		synctest.Wait()
		if sorter.Resize(poolBytes/2 + 1) {
			t.Error("memory was lent while a statement waited for it")
		}
		sorter.Release()
		must(t, <-outcome)
		time.Sleep(watchInterval)
	})
}

func TestIdleMemoryIsNotAwaited(t *testing.T) {
	p := newPool()
	idle := atWork(p, 0)
	cursor := memory.Reservation{Budget: idle.Budget()}
	must(t, cursor.Require(t.Context(), poolBytes/2))
	idle.EndCommand()
	needy := memory.Reservation{Budget: atWork(p, 0).Budget()}
	if err := needy.Require(t.Context(), poolBytes/4*3); !errors.Is(err, memory.ErrExhausted) {
		t.Errorf("got %v", err)
	}
}

// Statements that each fit alone all finish, however wrong their estimates are.
func TestRandomStatementsAllFinish(t *testing.T) {
	for seed := range uint64(30) {
		synctest.Test(t, func(t *testing.T) {
			p := newPool()
			var sessions sync.WaitGroup
			for session := range uint64(12) {
				sessions.Go(func() {
					random := rand.New(rand.NewPCG(seed, session))
					for range 5 {
						if err := runRandomStatement(t.Context(), p, random); err != nil {
							t.Errorf("seed %d: %v", seed, err)
						}
					}
				})
			}
			sessions.Wait()
			time.Sleep(watchInterval)
			if p.charged != 0 {
				t.Errorf("seed %d: %d bytes were not given back", seed, p.charged)
			}
		})
	}
}

func runRandomStatement(ctx context.Context, p *Pool, random *rand.Rand) error {
	a := atWork(p, 0)
	defer a.Close()
	defer a.EndCommand()
	if err := a.Admit(ctx, costly(random.Int64N(poolBytes/4)), 0); err != nil {
		return err
	}
	essential := memory.Reservation{Budget: a.Budget()}
	defer essential.Release()
	const steps = 4
	step := random.Int64N(poolBytes / steps)
	for range steps {
		if err := essential.Require(ctx, essential.Bytes()+step); err != nil {
			return err
		}
		if p.Used() > 2*poolBytes {
			return errors.New("more than one statement has overdrawn the pool")
		}
		time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
	}
	return nil
}

func TestLighterStatementsSitOutMoreRounds(t *testing.T) {
	const role, queue = catalog.FirstUserOID, catalog.FirstUserOID + 1
	p := newPool(
		&catalog.Role{Header: catalog.Header{OID: role, Name: "etl"}, ResourceQueue: queue},
		&catalog.ResourceClass{Header: catalog.Header{OID: queue, Name: "slow"}, Weight: catalog.Priorities["min"]},
	)
	light, usual := atWork(p, role), atWork(p, 0)
	must(t, light.Admit(t.Context(), costly(0), 0))
	must(t, usual.Admit(t.Context(), costly(0), 0))
	now := time.Now()
	if rounds := usual.Rounds(now); rounds != 0 {
		t.Errorf("the only statement at work sits out %v rounds", rounds)
	}
	if rounds := light.Rounds(now); rounds < 4.99 || rounds > 5.01 {
		t.Errorf("a fifth of the weight sits out %v rounds", rounds)
	}
}
