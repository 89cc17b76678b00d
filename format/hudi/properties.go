// Package hudi reads and writes the metadata of Apache Hudi's copy-on-write tables: their properties, their timeline
// and the names of their files. It reads table versions up to 9, and writes 6. It turns bytes into structures
// and back, and knows no catalog or network. Errors are *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package hudi

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/hive"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Paths within a table's folder.
const (
	MetaFolder     = ".hoodie/"
	PropertiesFile = MetaFolder + "hoodie.properties"
	// PartitionMarker is in each folder that is a partition.
	PartitionMarker = ".hoodie_partition_metadata"
)

// Properties is a table's configuration.
type Properties map[string]string

// ParseProperties reads the lines that Java writes.
func ParseProperties(content []byte) (Properties, error) {
	p := Properties{}
	for line := range strings.Lines(string(content)) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !strings.HasPrefix(name, "#") {
			p[strings.TrimSpace(name)] = unescape.Replace(strings.TrimSpace(value))
		}
	}
	if p["hoodie.table.name"] == "" {
		return nil, codec.Damaged(errors.New("it names no table"))
	}
	return p, nil
}

var unescape = strings.NewReplacer(`\:`, ":", `\=`, "=", `\#`, "#", `\!`, "!", `\\`, `\`)

// Encode returns properties whose values need no escapes, with their checksum.
func (p Properties) Encode() (content []byte) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		content = fmt.Appendf(content, "%s=%s\n", name, p[name])
	}
	return fmt.Appendf(content, "hoodie.table.checksum=%d\n", crc32.ChecksumIEEE([]byte(p["hoodie.database.name"]+"."+p["hoodie.table.name"])))
}

func (p Properties) number(name string) int {
	n, _ := strconv.Atoi(p[name]) // the earliest tables have none
	return n
}

// Check refuses a table that cannot be read.
func (p Properties) Check() error {
	switch format := cmp.Or(p["hoodie.table.base.file.format"], "PARQUET"); {
	case p.number("hoodie.table.version") > 9 || p.number("hoodie.timeline.layout.version") > 2:
		return pgerr.Unsupported("Hudi's table version %s", p["hoodie.table.version"])
	case format != "PARQUET":
		return pgerr.Unsupported("a Hudi table with files in the format %s", format)
	case cmp.Or(p["hoodie.table.format"], "native") != "native":
		return pgerr.Unsupported("Hudi's table format %s", p["hoodie.table.format"])
	case p["hoodie.bootstrap.base.path"] != "":
		return pgerr.Unsupported("a bootstrapped Hudi table")
	case p["hoodie.datasource.write.drop.partition.columns"] == "true":
		return pgerr.Unsupported("a Hudi table whose files lack its partition columns")
	}
	return nil
}

// TimelineFolder returns the one that has the active timeline.
func (p Properties) TimelineFolder() string {
	if p.number("hoodie.timeline.layout.version") < 2 {
		return MetaFolder
	}
	return MetaFolder + cmp.Or(p["hoodie.timeline.path"], "timeline") + "/"
}

// PartitionTexts returns, by column, the values that a partition's path gives beyond doubt. It leaves out the others.
func (p Properties) PartitionTexts(partition string) map[string]string {
	generator := strings.ToLower(cmp.Or(p["hoodie.table.keygenerator.class"], p["hoodie.table.keygenerator.type"]))
	generator = strings.TrimPrefix(generator, "org.apache.hudi.keygen.")
	names := strings.Split(p["hoodie.table.partition.fields"], ",")
	parts := strings.Split(partition, "/")
	if !strings.HasPrefix(generator, "simple") && !strings.HasPrefix(generator, "complex") || len(names) != len(parts) {
		return nil
	}
	texts := map[string]string{}
	for i, text := range parts {
		// The properties do not always tell whether a path has names or escapes, and NULL was once "default".
		if p["hoodie.datasource.write.hive_style_partitioning"] == "true" {
			text = strings.TrimPrefix(text, names[i]+"=")
		}
		if text != "" && text != hive.DefaultPartition && text != "default" && !strings.ContainsAny(text, "%=") {
			texts[names[i]] = text
		}
	}
	return texts
}

// EscapePartition returns a value as a step of a partition's path. It can neither lead elsewhere nor be hidden.
// Hudi does not tell the empty text from NULL.
func EscapePartition(text string) string {
	if text == "" {
		return hive.DefaultPartition
	}
	return hive.Escape(text)
}
