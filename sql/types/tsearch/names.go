package tsearch

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Languages have a configuration and a dictionary each. A language's place gives their OIDs, so it never changes.
var Languages = strings.Fields(`simple arabic danish dutch english finnish french german hungarian irish italian
	norwegian portuguese romanian russian spanish swedish tamil turkish`)

// missingLanguages are PostgreSQL's others.
var missingLanguages = strings.Fields("armenian basque catalan estonian greek hindi indonesian lithuanian nepali serbian yiddish")

// Names names the configurations, or the dictionaries.
type Names struct {
	kind, suffix string
	// simple is PostgreSQL's OID. The other languages' follow first.
	simple, first int64
}

// The two kinds of object.
var (
	Configurations = &Names{kind: "configuration", simple: 3748, first: 9700}
	Dictionaries   = &Names{kind: "dictionary", suffix: "_stem", simple: 3765, first: 9800}
)

// OID returns the OID for a place in Languages.
func (n *Names) OID(language int) int64 {
	if language == 0 {
		return n.simple
	}
	return n.first + int64(language)
}

// Language undoes OID.
func (n *Names) Language(oid int64) (language int, ok bool) {
	if oid == n.simple {
		return 0, true
	}
	return int(oid - n.first), oid > n.first && oid < n.first+int64(len(Languages))
}

// Name returns an object's name.
func (n *Names) Name(oid int64) (name string, ok bool) {
	language, ok := n.Language(oid)
	switch {
	case !ok:
		return "", false
	case language == 0:
		return Languages[0], true
	}
	return Languages[language] + n.suffix, true
}

// Lookup returns the OID of the object with a name, which may have its schema.
func (n *Names) Lookup(written string) (int64, error) {
	name := strings.TrimSpace(written)
	if !strings.Contains(name, `"`) {
		name = strings.ToLower(name)
	}
	name = strings.TrimPrefix(strings.ReplaceAll(name, `"`, ""), "pg_catalog.")
	for language := range Languages {
		if known, _ := n.Name(n.OID(language)); known == name {
			return n.OID(language), nil
		}
	}
	if slices.Contains(missingLanguages, strings.TrimSuffix(name, n.suffix)) {
		return 0, pgerr.Unsupported(`text search %s "%s"`, n.kind, name)
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `text search %s "%s" does not exist`, n.kind, name)
}
