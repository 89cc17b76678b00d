package jsondoc

import (
	"strings"
	"unicode"

	"github.com/gpgo/gpgo/internal/simd"
)

// Key finds one member of many canonical documents.
type Key struct {
	name string
	// written is how a document has it, up to the value. It is nil unless all its characters are
	// a word's: no such one follows a closing quote or precedes an opening one, so a search finds only keys.
	written []byte
}

// NewKey returns a Key for the members with a name.
func NewKey(name string) *Key {
	k := &Key{name: name}
	isPunctuation := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$@", r)
	}
	if name != "" && !strings.ContainsFunc(name, isPunctuation) {
		k.written = []byte(`"` + name + `": `)
	}
	return k
}

// Of is d.Field for a canonical document.
func (k *Key) Of(d Doc) Doc {
	if k.written == nil || d.Kind() != Object {
		return d.Field(k.name)
	}
	rest := string(d)
	for depth := 0; ; {
		at := simd.Index(bytesOf(rest), k.written)
		if at < 0 {
			return ""
		}
		// An escaped quote is in the middle of a longer key.
		isWhole := at == 0 || rest[at-1] != '\\'
		depth += depthChange(rest[:at])
		rest = rest[at+len(k.written):]
		if isWhole && depth == 1 {
			length, _ := measure(rest)
			return Doc(rest[:length])
		}
	}
}
