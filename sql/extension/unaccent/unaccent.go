// Package unaccent is the extension unaccent.
//
// This package is part of the engine's inside and has no stable API.
package unaccent

import (
	_ "embed"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

//go:embed replacements.txt
var replacementsText string

var replacements = sync.OnceValue(func() map[rune]string {
	all := map[rune]string{}
	for line := range strings.Lines(replacementsText) {
		chars, plain, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if !strings.HasPrefix(line, "#") {
			for _, char := range chars {
				all[char] = plain[1 : len(plain)-1]
			}
		}
	}
	return all
})

func init() {
	extension.Register(extension.Extension{Name: "unaccent", Version: "1.1", Comment: "text search dictionary that removes accents"},
		kernel.Describe("unaccent", "Removes accents, and spells out ligatures and signs.", "unaccent('Hôtel Straße')", "Hotel Strasse",
			kernel.F2("text -> text", appendPlain, kernel.Stable, kernel.Infallible)),
	)
}

func appendPlain(dst kernel.Buf, text string) kernel.Buf {
	table := replacements()
	for _, char := range text {
		if char < utf8.RuneSelf {
			dst = append(dst, byte(char))
		} else if plain, ok := table[char]; ok {
			dst = append(dst, plain...)
		} else {
			dst = utf8.AppendRune(dst, char)
		}
	}
	return dst
}
