package pgcopy

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Rejects counts the rows that the readers of one statement pass over. Any goroutine may use it.
type Rejects struct {
	// Log, if set, is given them, before any that passes the limit fails the statement.
	Log func([]Rejection) error

	mu            sync.Mutex
	read, skipped int64
}

// Rejection is a row that was passed over.
type Rejection struct {
	File string
	Line int64
	// Message says why, and Row is as it was written. It lasts only for the call of Log.
	Message string
	Row     []byte
}

// percentThreshold is how many rows must be read before their share of bad ones counts, as in Greenplum.
const percentThreshold = 300

// add counts some rows, of which some were bad. It returns how many of those are within the limit.
func (r *Rejects) add(rows, bad int, o *Options) (allowed int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.skipped
	r.read += int64(rows)
	r.skipped += int64(bad)
	switch {
	case o.RejectLimit > 0 && r.skipped > o.RejectLimit:
		return int(max(o.RejectLimit-before, 0))
	case o.RejectPercent > 0 && r.read >= percentThreshold && 100*r.skipped >= o.RejectPercent*r.read:
		return max(bad-1, 0)
	}
	return bad
}

// AddParsed counts a row that was read as a good one, and then refused. It fails if that passes the limit.
func (r *Rejects) AddParsed(row Rejection, o *Options) error {
	allowed := r.add(0, 1, o)
	if r.Log != nil {
		if err := r.Log([]Rejection{row}); err != nil {
			return err
		}
	}
	if allowed == 0 {
		return errLimit(errors.New(row.Message), o)
	}
	return nil
}

func errLimit(last error, o *Options) error {
	if o.External || o.RejectPercent > 0 {
		return badFormat("segment reject limit reached, aborting operation").Detail("Last error was: %v", last)
	}
	return pgerr.New(pgerr.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", o.RejectLimit)
}

// Notice returns what the client should be told after a success, or nil.
func (r *Rejects) Notice(o *Options) *pgerr.Error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.skipped == 0 || o.Silent:
		return nil
	case o.External:
		return pgerr.New(pgerr.SuccessfulCompletion, "found %d data formatting errors (%[1]d or more input rows), rejected related input data", r.skipped)
	}
	rows := fmt.Sprintf("%d rows were", r.skipped)
	if r.skipped == 1 {
		rows = "1 row was"
	}
	return pgerr.New(pgerr.SuccessfulCompletion, "%s skipped due to data type incompatibility", rows)
}
