package pattern

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// example is a search and what it finds, in the form that describe gives.
type example struct{ Expression, Flags, Text, Want string }

const recordedFile = "testdata/postgres.jsonl"

// describe returns whether an expression matches, the characters at which
// each group of the first match starts and ends, and the text with every match marked.
func describe(ctx context.Context, e example) string {
	re, err := Compile(e.Expression, e.Flags, Unicode)
	if err != nil {
		return string(pgerr.From(err).Code)
	}
	var groups, marked strings.Builder
	copied := 0
	for m := range re.All(ctx, e.Text, 0) {
		for _, at := range m {
			if marked.Len() > 0 {
				break
			} else if at < 0 {
				groups.WriteString("0 ")
			} else {
				fmt.Fprint(&groups, 1+utf8.RuneCountInString(e.Text[:at]), " ")
			}
		}
		fmt.Fprintf(&marked, "%s<%s>", e.Text[copied:m[0]], e.Text[m[0]:m[1]])
		copied = m[1]
	}
	return fmt.Sprint(re.Matches(ctx, e.Text), " ", &groups, marked.String(), e.Text[copied:])
}

func TestRecordedAnswersOfPostgres(t *testing.T) {
	file, err := os.Open(recordedFile)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for examples := json.NewDecoder(file); examples.More(); {
		var e example
		if err := examples.Decode(&e); err != nil {
			t.Fatal(err)
		}
		if got := describe(t.Context(), e); got != e.Want {
			t.Errorf("%+q gave %q", e, got)
		}
	}
}

func mustCompile(t *testing.T, expression string) *Regexp {
	re, err := Compile(expression, "", Unicode)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

func TestExpressionWithTooManyStatesStillMatches(t *testing.T) {
	re, random := mustCompile(t, "a[ab]{12}$"), rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		text := make([]byte, 40)
		for i := range text {
			text[i] = "ab"[random.IntN(2)]
		}
		if want := text[len(text)-13] == 'a'; re.Matches(t.Context(), string(text)) != want {
			t.Fatalf("%s: want %v", text, want)
		}
	}
}

func TestWorkIsLinearInTheText(t *testing.T) {
	for _, expression := range []string{`a*b`, `(a+)+b`, `(a|aa)*`, `(?=a*$)a`, `(?<!b.*)a`, `(a*?)(a*)$`, `\ma*\Mb`, `(a.*?)*$`} {
		work := func(length int) int {
			re := mustCompile(t, expression)
			for range re.All(t.Context(), strings.Repeat("a", length), 0) {
				continue
			}
			return re.work
		}
		if short, long := work(20_000), work(200_000); long > 11*short {
			t.Errorf("%s took %d steps, and %d on ten times the text", expression, short, long)
		}
	}
}

func TestEverySearchStopsWithItsContext(t *testing.T) {
	canceled := pgerr.New(pgerr.QueryCanceled, "canceled")
	for _, c := range []struct{ expression, text string }{
		{`^(.*)(.*)(.*)(.*)\1\2\3\4\1$`, strings.Repeat("abc", 500) + "!"},
		{`(a|a*b)*`, strings.Repeat("a", 100_000)},
		{`[xy]`, strings.Repeat("a", 1<<20)},
		{`é.*[xy]`, strings.Repeat("é", 1<<19)},
		{`^a*x`, strings.Repeat("a", 1<<20)},
		{`[xy]`, "a short text, many times"},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		re := mustCompile(t, c.expression)
		re.Matches(ctx, "")
		cancel(canceled)
		err := func() (err error) {
			defer pgerr.Catch(&err)
			for range 1 + (1<<20)/len(c.text) {
				for range re.All(ctx, c.text, 0) {
					continue
				}
			}
			return nil
		}()
		if !pgerr.Is(err, pgerr.QueryCanceled) || re.work > 3*checkInterval {
			t.Errorf("%s gave %v after %d steps", c.expression, err, re.work)
		}
	}
}

func TestHugeExpressionsAreRefused(t *testing.T) {
	for _, expression := range []string{
		strings.Repeat("(", 1<<20), strings.Repeat("a", 1<<20), strings.Repeat("|", 1<<20), "((a{255}){255}){255}",
		strings.Repeat("(", 40) + "a" + strings.Repeat("){2,}", 40), "(((((){255}){255}){255}){255}){255}",
	} {
		if _, err := Compile(expression, "", Unicode); err == nil || !strings.Contains(err.Error(), "too complex") {
			t.Errorf("%.40s gave %v", expression, err)
		}
	}
}
