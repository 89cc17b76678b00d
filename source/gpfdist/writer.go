package gpfdist

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"strconv"

	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// writer keeps its rows until they are committed, since a server appends whatever it is sent.
type writer struct {
	ctx      context.Context
	sessions []*session
	spool    *os.File
	// blocks has the length of each Write.
	blocks []int
}

// Create starts rows that Commit shares out among some locations. Each Write must be whole rows. They wait in tempDir.
func Create(ctx context.Context, locations []string, tempDir string) (_ objstore.Writer, err error) {
	w := &writer{ctx: ctx}
	for _, location := range locations {
		s, err := newSession(location)
		if err != nil {
			return nil, err
		}
		w.sessions = append(w.sessions, s)
	}
	if w.spool, err = tempfile.Create(tempDir); err != nil {
		return nil, spoolError(err)
	}
	return w, nil
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return pgerr.New(pgerr.IOError, "could not keep the rows for gpfdist: %w", err)
}

func (w *writer) Write(p []byte) (int, error) {
	w.blocks = append(w.blocks, len(p))
	n, err := w.spool.Write(p)
	return n, spoolError(err)
}

func (w *writer) Finish() error {
	_, err := w.spool.Seek(0, io.SeekStart)
	return spoolError(err)
}

// Commit opens all sessions before it sends any rows, so that a server that is down gets the others none.
func (w *writer) Commit() error {
	defer w.Abort()
	sent := make([]int, len(w.sessions))
	post := func(i int, rows []byte, isLast bool) error {
		sent[i]++
		headers := map[string]string{"X-GP-PROTO": "0", "X-GP-SEQ": strconv.Itoa(sent[i]), "Content-Type": "text/xml"}
		if isLast {
			headers["X-GP-DONE"] = "1"
		}
		response, err := w.sessions[i].request(w.ctx, http.MethodPost, bytes.NewReader(rows), headers)
		if err == nil {
			_ = response.Body.Close() // only the status counts
		}
		return err
	}
	postToAll := func(isLast bool) (err error) {
		for i := 0; i < len(w.sessions) && err == nil; i++ {
			err = post(i, nil, isLast)
		}
		return err
	}
	if err := postToAll(false); err != nil {
		return err
	}
	for i, length := range w.blocks {
		rows := make([]byte, length)
		if _, err := io.ReadFull(w.spool, rows); err != nil {
			return spoolError(err)
		}
		if err := post(i%len(w.sessions), rows, false); err != nil {
			return err
		}
	}
	return postToAll(true)
}

func (w *writer) Abort() { _ = w.spool.Close() }
