// Package collate orders text as a language does, by making keys that compare as bytes.
//
// The weights are golang.org/x/text/collate's. This package adds the options of ICU that it
// lacks, shorter keys, and a table of letters that spares most strings a call of the library.
//
// Indexes, placement and views store keys, so those of one Version never change.
//
// This package is part of the engine's inside and has no stable API.
package collate

import (
	"strings"

	"golang.org/x/text/language"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Version is that of the library's CLDR tables, and then that of this package's keys.
const Version = "23.1"

// Provider is pg_collation.collprovider: whose names a locale has.
type Provider byte

// The providers.
const (
	ProviderDefault Provider = 'd'
	ProviderBuiltin Provider = 'b'
	ProviderLibc    Provider = 'c'
	ProviderICU     Provider = 'i'
)

// Spec is what defines a collation. It is part of the data format.
type Spec struct {
	Provider Provider `json:"provider"`
	// Locale is LC_COLLATE for libc, which alone has Ctype.
	Locale string `json:"locale"`
	Ctype  string `json:"ctype,omitempty"`
	// Nondeterministic makes strings equal whenever they sort alike.
	Nondeterministic bool `json:"nondeterministic,omitempty"`
}

// Collation is immutable, and all goroutines may use it at once. Compare two by OID. A nil Collation orders by bytes.
type Collation struct {
	OID  uint32
	Name string
	Spec
	// rules is nil for the order of bytes.
	rules *rules
}

// New returns a collation, or says what is wrong with its locale.
func New(oid uint32, name string, spec Spec) (*Collation, error) {
	c := &Collation{OID: oid, Name: name, Spec: spec}
	if spec.Nondeterministic && spec.Provider != ProviderICU {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "nondeterministic collations not supported with this provider")
	}
	tag, err := spec.languageTag()
	if err == nil && tag != "" {
		c.rules, err = rulesFor(tag)
	}
	return c, err
}

// IsLinguistic reports whether the order is not that of bytes.
func (c *Collation) IsLinguistic() bool { return c != nil && c.rules != nil }

// IsDeterministic reports whether only identical strings are equal.
func (c *Collation) IsDeterministic() bool { return c == nil || !c.Nondeterministic }

// Version is pg_collation_actual_version, which is empty for the order of bytes.
func (c *Collation) Version() string {
	switch {
	case c.IsLinguistic():
		return Version
	case c != nil && c.Provider == ProviderBuiltin:
		return "1"
	}
	return ""
}

// AppendKey appends bytes that are equal, and ordered, as texts are under the collation.
func (c *Collation) AppendKey(dst, text []byte) []byte {
	if !c.IsLinguistic() {
		return append(dst, text...)
	}
	dst = c.rules.appendKey(dst, text)
	if c.Nondeterministic {
		return dst
	}
	return append(append(dst, keyEnd), text...)
}

// Casing returns the language whose rules map strings to another case, if mapping each character on its own will not do.
func (c *Collation) Casing() (_ language.Tag, special bool) {
	switch {
	case c == nil:
	case c.Provider == ProviderICU:
		return c.rules.tag, true
	case c.Provider == ProviderBuiltin:
		return language.Und, c.Locale == unicodeFast
	case strings.HasPrefix(c.Ctype, "tr_"), strings.HasPrefix(c.Ctype, "az_"):
		return language.Turkish, true
	}
	return language.Und, false
}

// KnowsOnlyASCII reports whether no other character has a case or belongs to a class, as under the C locale.
func (c *Collation) KnowsOnlyASCII() bool {
	if c == nil {
		return false
	}
	return c.Ctype == "C" || c.Ctype == "POSIX" || c.Provider == ProviderBuiltin && c.Locale == "C"
}
