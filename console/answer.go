package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/jackc/pgx/v5/pgconn"
)

// failure is an error or a notice as the pages get it.
type failure struct {
	status   int
	Severity string `json:"severity,omitempty"`
	Code     string `json:"code,omitempty"`
	Message  string `json:"message"`
	Detail   string `json:"detail,omitempty"`
	Hint     string `json:"hint,omitempty"`
	Where    string `json:"where,omitempty"`
	// Position counts characters from 1.
	Position int32 `json:"position,omitempty"`
}

func (f *failure) Error() string { return f.Message }

var errLoggedOut = &failure{status: http.StatusUnauthorized, Message: "This login has ended.", Hint: "Log in again."}

func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &failure{Severity: e.Severity, Code: e.Code, Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where, Position: e.Position}
	}
	return &failure{Message: err.Error()}
}

// answer makes a handler of a function that fails only before it has written anything.
func answer(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if err := handle(w, r); err != nil {
			f := failureOf(err)
			w.WriteHeader(cmp.Or(f.status, http.StatusUnprocessableEntity))
			_ = writeJSON(w, f)
		}
	})
}

// maxRequest is the most bytes of a request that is no file.
const maxRequest = 16 << 20

func readJSON[T any](w http.ResponseWriter, r *http.Request, limit int64, request *T) error {
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit)).Decode(request); err != nil {
		return &failure{status: http.StatusBadRequest, Message: "could not read the request: " + err.Error()}
	}
	return nil
}

func writeJSON[T any](w io.Writer, value T) error {
	_ = json.NewEncoder(w).Encode(value) // it fails only if the page has gone
	return nil
}
