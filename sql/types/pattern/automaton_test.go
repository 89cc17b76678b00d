package pattern

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

func TestAutomatonAndWalkerAgreeWithPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(count int, pieces ...string) string {
		var s strings.Builder
		for range random.IntN(count) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		return s.String()
	}
	for range 5000 {
		source := join(6, "a", "b", "é", ".", "(?s:.)", "a*", "(a|b)+", "[^a]", "(?i:É)", "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", "|", "b?", "([^b]*)", "(a*)*", "(.+?)", "(é)?", `\d{2}`)
		tree, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		a, w, want := newAutomaton(programOf(tree)), newWalker(programOf(tree)), regexp.MustCompile(source)
		for range 30 {
			text := join(7, "a", "b", "é", " ", "\n", "1", "12")
			if (a.run(text) == matched) != want.MatchString(text) {
				t.Fatalf("%q on %q: want %v", source, text, want.MatchString(text))
			}
			if m, decided := w.find(text, 0, want.NumSubexp()); decided && !slices.Equal(m, want.FindStringSubmatchIndex(text)) {
				t.Fatalf("%q on %q: got %v, want %v", source, text, m, want.FindStringSubmatchIndex(text))
			}
		}
	}
}

func TestExpressionWithTooManyStatesStillMatches(t *testing.T) {
	re, err := Compile("a[ab]{12}$", "")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		text := make([]byte, 40)
		for i := range text {
			text[i] = "ab"[random.IntN(2)]
		}
		if want := text[len(text)-13] == 'a'; re.Matches(string(text)) != want {
			t.Fatalf("%s: want %v", text, want)
		}
	}
}
