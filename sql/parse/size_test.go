package parse

import (
	"strings"
	"testing"
)

func TestOnlyTrueLiteralsHideTokens(t *testing.T) {
	const items = 100
	list := strings.Repeat("1,", items)
	for prefix, hidden := range map[string]bool{
		`'`: true, `"`: true, `$a$`: true, `--`: true, `/*`: true, `e'\'`: true, `'''`: true, `e'''\'`: true,
		`'\' `: false, `e'\\' `: false, `a$b$ `: false, `$1$`: false, "-- '\n": false, `/* /* */ ' */`: false, "e''\n'\\'' ": false,
		`$a$ $b$ $a$`: false, `"'" `: false, `date'\' `: false,
	} {
		if got := countTokens(prefix+list) < items; got != hidden {
			t.Errorf("after %q, hidden is %v", prefix, got)
		}
	}
}
