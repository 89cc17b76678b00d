package pattern

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

func TestAutomataAndWalkerAgreeWithPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(count int, pieces ...string) string {
		var s strings.Builder
		for range random.IntN(count) {
			s.WriteString(pieces[random.IntN(len(pieces))])
		}
		return s.String()
	}
	// ⓐ has two cases but is no letter, of which package regexp knows only those in ASCII.
	for range 5000 {
		source := join(6, "a", "b", "ⓐ", ".", "(?s:.)", "a*", "(a|b)+", "[^a]", "(?i:Ⓐ)", "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", "|", "b?", "([^b]*)", "(a*)*", "(.+?)", "(ⓐ)?", `\d{2}`)
		tree, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		re, w, want := &Regexp{whole: newPart(tree), dissects: true}, newWalker(programOf(tree)), regexp.MustCompile(source)
		longest := regexp.MustCompile(source)
		longest.Longest()
		re.whole.greed, re.whole.hasGroups = greedy, false
		for range 30 {
			text := join(7, "a", "b", "ⓐ", " ", "\n", "1", "12")
			if re.Matches(text) != want.MatchString(text) {
				t.Fatalf("%q on %q: want %v", source, text, want.MatchString(text))
			}
			if m := (&search{Regexp: re, text: text}).find(0); !slices.Equal(m, longest.FindStringIndex(text)) {
				t.Fatalf("%q on %q: the longest is %v, want %v", source, text, m, longest.FindStringIndex(text))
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
