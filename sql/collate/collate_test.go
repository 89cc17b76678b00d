package collate

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/collate"
)

func icu(t *testing.T, locale string) *Collation {
	t.Helper()
	c, err := New(1, locale, Spec{Provider: ProviderICU, Locale: locale})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// randomTexts are short, so that many tie on their first levels, and rich in the letters that some languages contract.
func randomTexts(count int) (texts [][]byte) {
	letters := []rune("aAcChHsSzZdDlLjJyYäÄåÅæéÉèßñłøœ -'0129·\u0301\u0308йЙиеёαάΑ中")
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		var text []rune
		for range random.IntN(5) {
			text = append(text, letters[random.IntN(len(letters))])
		}
		texts = append(texts, []byte(string(text)))
	}
	return texts
}

// The table of letters and the short codes must change nothing of the library's order.
func TestKeysOrderAsTheLibraryDoes(t *testing.T) {
	texts := randomTexts(20000)
	for _, locale := range []string{"en", "de-u-co-phonebk", "sv", "cs", "hu", "hr", "es", "pl", "vi"} {
		c := icu(t, locale)
		library := collate.New(c.rules.tag)
		var buffer collate.Buffer
		for i := 1; i < len(texts); i++ {
			a, b := texts[i-1], texts[i]
			buffer.Reset()
			want := bytes.Compare(library.Key(&buffer, a), library.Key(&buffer, b))
			if got := bytes.Compare(c.rules.appendKey(nil, a), c.rules.appendKey(nil, b)); got != want {
				t.Fatalf("%s: %q and %q compare as %d, not %d", locale, a, b, got, want)
			}
		}
	}
}

// Each line of names.txt is a locale, and then names in the order that PostgreSQL gives them with ICU 78.
func TestNamesSortAsInICU(t *testing.T) {
	data, err := os.ReadFile("testdata/names.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		names := strings.Split(strings.TrimSpace(line), "|")
		c := icu(t, names[0])
		for i := 2; i < len(names); i++ {
			if bytes.Compare(c.AppendKey(nil, []byte(names[i-1])), c.AppendKey(nil, []byte(names[i]))) >= 0 {
				t.Errorf("%s: %q does not sort before %q", c.Name, names[i-1], names[i])
			}
		}
	}
}

// Stored data holds keys. If this fails, say after an update of x/text, Version must rise, with a migration.
func TestKeysOfThisVersion(t *testing.T) {
	sum := crc32.NewIEEE()
	for _, locale := range []string{"und-u-ks-level1", "und-u-ks-level2", "und-u-ks-level1-kc", "en-u-kn", "en-u-ka-shifted-ks-level4", "da", "ru", "fr-CA"} {
		c := icu(t, locale)
		for _, text := range randomTexts(2000) {
			sum.Write(c.AppendKey(nil, text))
		}
	}
	if got, want := fmt.Sprintf("%s %08x", Version, sum.Sum32()), "23.1 4cc0123c"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Catalogs store these OIDs.
func TestBuiltinCollations(t *testing.T) {
	for _, listed := range Builtins() {
		if c := ByName(listed.Name); c != ByOID(listed.OID) || c.Version() != listed.Version || !IsBuiltin(c.OID) {
			t.Errorf("%s is listed otherwise than it is found", listed.Name)
		}
	}
	for name, oid := range map[string]uint32{"und-x-icu": 1<<30 + 1000, "de-x-icu": 1<<30 + 1476, "C": 950} {
		if got := ByName(name).OID; got != oid {
			t.Errorf("%s has OID %d, not %d", name, got, oid)
		}
	}
}
