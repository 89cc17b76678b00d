package file

import (
	"context"
	"errors"
	"sync"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Headroom pays for the longest row or page of some files, before it is read. Their usual
// buffers are small, and are counted afterwards. Any goroutine may use it.
type Headroom struct {
	ctx context.Context

	mu       sync.Mutex
	reserved memory.Reservation
}

// NewHeadroom returns one that has reserved nothing. The caller must Release it.
func NewHeadroom(ctx context.Context, budget *memory.Budget) *Headroom {
	return &Headroom{ctx: ctx, reserved: memory.Reservation{Budget: budget}}
}

// Reserve makes room for a buffer, and for the values that are made of it.
func (h *Headroom) Reserve(buffer int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	bytes := max(2*int64(buffer), h.reserved.Bytes())
	err := h.reserved.Require(h.ctx, bytes)
	if errors.Is(err, memory.ErrExhausted) {
		return pgerr.NoMemoryFor(bytes, "a row or a page of the input").
			Hint("Look for a quote that is never closed, or start the server with a higher --memory-limit.")
	}
	return err
}

// Release gives everything back.
func (h *Headroom) Release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reserved.Release()
}
