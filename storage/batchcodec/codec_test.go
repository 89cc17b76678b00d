package batchcodec

import (
	"bytes"
	"testing"

	"github.com/gpgo/gpgo/sql/vector"
)

// A bigint column of 1 and NULL, and a text column of "ab" and "".
const golden = "\x02\x00\x00\x00\x02\x00\x00\x00" +
	"\x00\x01\x00\x00" + "\x00\x01" + "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x02\x00\x00\x00" + "\x02\x00\x00\x00\x00\x00\x00\x00" + "ab"

func TestStoredForm(t *testing.T) {
	var b vector.Batch
	if err := Decode(&b, []byte(golden)); err != nil {
		t.Fatal(err)
	}
	if numbers, texts := b.Columns[0], b.Columns[1]; numbers.Words[0] != 1 || !numbers.IsNull(1) || texts.Text(0) != "ab" || texts.Text(1) != "" {
		t.Errorf("decoded %+v and %+v", numbers, texts)
	}
	if got := Append(nil, &b); string(got) != golden {
		t.Errorf("encoded %q", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(golden))
	f.Add([]byte(golden[:len(golden)-1]))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second vector.Batch
		if Decode(&first, data) != nil {
			return
		}
		encoded := Append(nil, &first)
		if err := Decode(&second, encoded); err != nil || !bytes.Equal(Append(nil, &second), encoded) {
			t.Errorf("%q does not come back: %v", encoded, err)
		}
	})
}
