package pattern

import (
	"strings"
	"testing"
)

func BenchmarkOrdinaryExpressions(b *testing.B) {
	const url = "https://www.example.com/catalog/item/12345?ref=home&session=abcdef0123456789"
	const line = "2024-05-17 10:22:31 WARN user=alice@example.org took 1532 ms to load the page"
	for _, c := range []struct {
		name, expression, text string
		onlyTests              bool
	}{
		{"test", `item/\d+\?x`, url, true},
		{"test anchored", `^https?://[a-z.]+/cat`, url, true},
		{"test long", `needle`, strings.Repeat(line, 100), true},
		{"host", `^https?://(?:www\.)?([^/]+)/.*$`, url, false},
		{"numbers", `\d+`, line, false},
		{"blanks", `\s+`, line, false},
		{"vowels", `[aeiou]`, line, false},
		{"date", `(\d{4})-(\d\d)-(\d\d)`, line, false},
		{"mail", `(\w+)@(\w+)\.org`, line, false},
		{"key", `user=([^ ]*)`, line, false},
		{"choice", `(INFO|WARN|ERROR) (\w+)`, line, false},
		{"words", `\m\w+\M`, line, false},
		{"doubled", `(\w)\1`, line, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			re, err := Compile(c.expression, "", Unicode)
			if err != nil {
				b.Fatal(err)
			}
			ctx := b.Context()
			for b.Loop() {
				if c.onlyTests {
					re.Matches(ctx, c.text)
					continue
				}
				for m := range re.All(ctx, c.text, 0) {
					_ = m
				}
			}
		})
	}
}
