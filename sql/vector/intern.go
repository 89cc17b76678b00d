package vector

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"weak"
)

// maxInterned bounds the entries of a dictionary that others may well share.
const maxInterned = 1024

// interned has the shared dictionaries that are in use, by their entries.
var interned = struct {
	sync.Mutex
	byEntries map[string]weak.Pointer[Vector]
}{byEntries: map[string]weak.Pointer[Vector]{}}

// InternDict recodes v for the one dictionary that all vectors with the same few strings
// share. Rows of different files then mix without being decoded, and what is remembered
// by a dictionary's address lasts from file to file.
func (v *Vector) InternDict() {
	own := v.Dict
	if own == nil || own.Len() > maxInterned || len(own.heap) > CachedBytes {
		return
	}
	order := Sequence(nil, own.Len())
	slices.SortFunc(order, func(a, b int32) int { return bytes.Compare(own.Bytes(int(a)), own.Bytes(int(b))) })
	codes := make([]int64, len(order))
	entries := make([]byte, 0, len(own.heap)+2*len(order))
	for code, was := range order {
		entry := own.Bytes(int(was))
		codes[was] = int64(code)
		entries = append(binary.AppendUvarint(entries, uint64(len(entry))), entry...)
	}
	for i, was := range v.Words {
		v.Words[i] = codes[was]
	}
	v.SetDict(intern(string(entries), own, order))
}

func intern(entries string, own *Vector, order []int32) *Vector {
	interned.Lock()
	defer interned.Unlock()
	dict := interned.byEntries[entries].Value()
	if dict == nil {
		dict = new(Vector)
		dict.Append(own, order)
		interned.byEntries[entries] = weak.Make(dict)
		runtime.AddCleanup(dict, forgetInterned, entries)
	}
	return dict
}

func forgetInterned(entries string) {
	interned.Lock()
	defer interned.Unlock()
	if interned.byEntries[entries].Value() == nil {
		delete(interned.byEntries, entries)
	}
}
