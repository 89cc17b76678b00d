// Package hive has the conventions of Hive for the folders of partitions, which Hudi follows too.
//
// This package is part of the engine's inside and has no stable API.
package hive

import (
	"fmt"
	"strings"
)

// DefaultPartition stands for NULL in a folder's name.
const DefaultPartition = "__HIVE_DEFAULT_PARTITION__"

// Escape writes as %XX the bytes that Hive escapes in a folder's name, and a first dot, which would hide the folder.
func Escape(text string) string {
	var escaped []byte
	for i, c := range []byte(text) {
		if c < ' ' || c == 0x7f || strings.IndexByte(`"#%'*/:=?\{[]^`, c) >= 0 || i == 0 && c == '.' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
