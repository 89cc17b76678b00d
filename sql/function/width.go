package function

import "github.com/gpgo/gpgo/sql/vector"

// MaxResultBytes is the most that a Divisible call's strings may come to, unless they are one row's.
const MaxResultBytes = 4 * vector.BatchBytes

// TooWideError asks the caller to evaluate an expression on fewer rows at a time. It never reaches a user.
type TooWideError struct {
	// Rows is about how many would fit.
	Rows int
}

func (*TooWideError) Error() string { return "the results of a batch are too large" }

// CheckWidth fails if a Divisible call's first rows have come to too many bytes, and there are more.
func (c *Call) CheckWidth(rows, bytes int) error {
	if bytes <= MaxResultBytes || !c.Divisible || c.Rows == 1 {
		return nil
	}
	fitting := rows * vector.BatchBytes / bytes
	return &TooWideError{Rows: max(fitting, 1)}
}
