package gpfdist

import (
	"bytes"
	"io"
	"testing"
)

// Whatever the frames, the reader ends, and yields no more than it was sent.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("F\x00\x00\x00\x01aL\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00\x02D\x00\x00\x00\x021\nF\x00\x00\x00\x01bD\x00\x00\x00\x012D\x00\x00\x00\x00"))
	f.Add([]byte("E\x00\x00\x00\x02no"))
	f.Fuzz(func(t *testing.T, response []byte) {
		r := newReader(t.Context(), &session{}, io.NopCloser(bytes.NewReader(response)), true, false)
		var yielded int64
		for {
			found, err := r.NextFile()
			if !found {
				if err == nil && !bytes.Contains(response, []byte("D\x00\x00\x00\x00")) {
					t.Error("a response without an end was taken for whole")
				}
				return
			}
			n, err := io.Copy(io.Discard, r)
			if yielded += n; yielded > int64(len(response)) || n == 0 && err == nil {
				t.Fatalf("a file of %d bytes, and %d in all", n, yielded)
			}
			if err != nil {
				return
			}
		}
	})
}
