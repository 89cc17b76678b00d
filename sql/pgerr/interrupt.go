package pgerr

import "context"

// Interrupted returns a QueryCanceled error once a statement's context has ended. Work
// that can take long asks at each step, which costs about a function call. The error is
// never a row's, so nothing passes over it; whoever ended the context reports the real cause.
func Interrupted(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return errInterrupted(ctx)
}

// CheckInterrupt is Interrupted for code that fails by panicking.
func CheckInterrupt(ctx context.Context) {
	if ctx.Err() != nil {
		panic(errInterrupted(ctx))
	}
}

func errInterrupted(ctx context.Context) *Error {
	if cause := context.Cause(ctx); Is(cause, QueryCanceled) {
		return From(cause)
	}
	return From(context.Canceled)
}
