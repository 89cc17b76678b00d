package collate

import (
	_ "embed"
	"strings"
	"sync"
)

// locales has ICU's. A collation's OID follows from its place there, so only ever add at the end.
//
//go:embed locales.txt
var locales string

// firstLocaleOID lies where no object's OID does. Each locale takes four: ICU's name, and three spellings of libc's.
const firstLocaleOID = 1<<30 + 1000

const unicodeFastOID = 6411

// The collations that the rest of the engine knows by name.
var (
	// Default stands for that of the database.
	Default = &Collation{OID: 100, Name: "default", Spec: Spec{Provider: ProviderDefault}}
	C       = libcC(950, "C")
)

func libcC(oid uint32, name string) *Collation {
	return &Collation{OID: oid, Name: name, Spec: Spec{Provider: ProviderLibc, Locale: name, Ctype: name}}
}

// wellKnown has the collations that psql's queries name, which need not wait for the index.
var wellKnown = map[string]*Collation{Default.Name: Default, C.Name: C}

// builtinIndex has the collations of pg_catalog. The linguistic ones lack their rules, which take time to make.
type builtinIndex struct {
	all    []*Collation
	byName map[string]*Collation
	byOID  map[uint32]*Collation
	// completed has those that were asked for, with their rules.
	completed sync.Map
}

func (x *builtinIndex) add(collations ...*Collation) {
	for _, c := range collations {
		if x.byName[c.Name] == nil {
			x.all = append(x.all, c)
			x.byName[c.Name] = c
			x.byOID[c.OID] = c
		}
	}
}

var builtins = sync.OnceValue(func() *builtinIndex {
	x := &builtinIndex{byName: map[string]*Collation{}, byOID: map[uint32]*Collation{}}
	x.add(Default, C, libcC(951, "POSIX"), libcC(firstLocaleOID-2, "C.utf8"), libcC(firstLocaleOID-1, "C.UTF-8"),
		&Collation{OID: 962, Name: "ucs_basic", Spec: Spec{Provider: ProviderBuiltin, Locale: "C"}},
		&Collation{OID: 811, Name: "pg_c_utf8", Spec: Spec{Provider: ProviderBuiltin, Locale: "C.UTF-8"}},
		&Collation{OID: unicodeFastOID, Name: "pg_unicode_fast", Spec: Spec{Provider: ProviderBuiltin, Locale: unicodeFast}},
		&Collation{OID: 963, Name: "unicode", Spec: Spec{Provider: ProviderICU, Locale: "und"}})
	for i, locale := range strings.Fields(locales) {
		oid := uint32(firstLocaleOID + 4*i)
		x.add(&Collation{OID: oid, Name: locale + "-x-icu", Spec: Spec{Provider: ProviderICU, Locale: locale}})
		parts := strings.Split(locale, "-")
		if country := parts[len(parts)-1]; len(parts) > 1 && len(country) == 2 {
			name := parts[0] + "_" + country
			usual := Spec{Provider: ProviderLibc, Locale: name + ".utf8", Ctype: name + ".utf8"}
			long := Spec{Provider: ProviderLibc, Locale: name + ".UTF-8", Ctype: name + ".UTF-8"}
			x.add(&Collation{OID: oid + 1, Name: name, Spec: usual},
				&Collation{OID: oid + 2, Name: usual.Locale, Spec: usual},
				&Collation{OID: oid + 3, Name: long.Locale, Spec: long})
		}
	}
	return x
})

func (x *builtinIndex) complete(listed *Collation) *Collation {
	if listed == nil || listed == Default || listed == C {
		return listed
	}
	done, ok := x.completed.Load(listed)
	if !ok {
		c, err := New(listed.OID, listed.Name, listed.Spec)
		if err != nil {
			panic(err)
		}
		done, _ = x.completed.LoadOrStore(listed, c)
	}
	return done.(*Collation)
}

// ByName returns a built-in collation, or nil.
func ByName(name string) *Collation {
	if c := wellKnown[name]; c != nil {
		return c
	}
	return builtins().complete(builtins().byName[name])
}

// ByOID returns a built-in collation, or nil.
func ByOID(oid uint32) *Collation { return builtins().complete(builtins().byOID[oid]) }

// IsBuiltin reports whether a collation is in pg_catalog.
func IsBuiltin(oid uint32) bool { return oid < 1000 || oid == unicodeFastOID || oid > 1<<30 }

// Listed is a built-in collation as pg_collation shows it.
type Listed struct {
	OID           uint32
	Name, Version string
	Spec
}

// Builtins lists the collations of pg_catalog.
func Builtins() []Listed {
	var list []Listed
	for _, c := range builtins().all {
		version := c.Version()
		if c.Provider == ProviderICU || c.Provider == ProviderLibc && !IsCLocale(c.Locale) {
			version = Version
		}
		list = append(list, Listed{c.OID, c.Name, version, c.Spec})
	}
	return list
}
