// Package turn has a lock whose waiters can be cancelled, and which any goroutine may release.
//
// This package is part of the engine's inside and has no stable API.
package turn

import "context"

// Turn lets one goroutine act at a time, in the order in which they ask. The nil Turn holds nobody up.
type Turn chan struct{}

// NewTaken returns a Turn that the caller has.
func NewTaken() Turn {
	t := make(Turn, 1)
	t <- struct{}{}
	return t
}

// Take waits for the turn, or for ctx to end.
func (t Turn) Take(ctx context.Context) error {
	if t == nil {
		return nil
	}
	select {
	case t <- struct{}{}:
		return nil
	default: // only a wait needs ctx.Done, which allocates
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// TakeBack waits for the turn however long that takes.
func (t Turn) TakeBack() { t <- struct{}{} }

// Give ends the caller's turn.
func (t Turn) Give() {
	if t != nil {
		<-t
	}
}

// Holder takes a Turn for one goroutine, and lets the code that it calls meanwhile see that it has it.
type Holder struct {
	turn Turn
	has  bool
}

type holderKey struct{}

// NewHolder returns a Holder, and the context for the code that its goroutine calls.
func (t Turn) NewHolder(ctx context.Context) (*Holder, context.Context) {
	h := &Holder{turn: t}
	if t == nil {
		return h, ctx
	}
	return h, context.WithValue(ctx, holderKey{}, h)
}

// Take is Turn.Take.
func (h *Holder) Take(ctx context.Context) error {
	err := h.turn.Take(ctx)
	h.has = err == nil
	return err
}

// Give is Turn.Give.
func (h *Holder) Give() {
	h.has = false
	h.turn.Give()
}

// IsHeldFor reports whether ctx comes from a Holder that has the turn now.
func (t Turn) IsHeldFor(ctx context.Context) bool {
	h, _ := ctx.Value(holderKey{}).(*Holder)
	return h != nil && h.turn == t && h.has
}
