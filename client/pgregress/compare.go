package pgregress

import (
	"fmt"
	"slices"
	"strings"
)

// compare finds each step's echoed input in the expected text, and compares the
// output that follows. The updated text keeps the expected output where it agrees.
func compare(steps []Step, expected string) (diff, updated string) {
	var diffs, text strings.Builder
	for i, s := range steps {
		var want string
		var echoed bool
		if expected, echoed = strings.CutPrefix(expected, s.Input); echoed {
			want, expected = cutOutput(expected, steps[i:])
		}
		if !echoed || !s.accepts(want) {
			fmt.Fprintf(&diffs, "%s%s\n", s.Input, DiffLines(want, s.Output))
			want = s.Output
		}
		text.WriteString(s.Input + want)
	}
	if expected != "" {
		diffs.WriteString(DiffLines(expected, ""))
	}
	return diffs.String(), text.String()
}

// cutOutput takes the first step's output off the expected text: all up to the
// input of the next step that the text has.
func cutOutput(expected string, steps []Step) (output, rest string) {
	// The output may hold the next input's text, so first try the size that the step printed.
	size := len(steps[0].Output)
	if len(steps) > 1 && size <= len(expected) {
		output, rest = expected[:size], expected[size:]
		if strings.HasPrefix(rest, steps[1].Input) && steps[0].accepts(output) {
			return output, rest
		}
	}
	for _, s := range steps[1:] {
		if at := strings.Index("\n"+expected, "\n"+s.Input); at >= 0 {
			return expected[:at], expected[at:]
		}
	}
	return expected, ""
}

func (s Step) accepts(want string) bool {
	got := strings.ReplaceAll(s.Output, "\r\n", "\n")
	if s.ignored || got == want {
		return true
	}
	return s.unordered && slices.Equal(sortedLines(got), sortedLines(want))
}

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

// DiffLines shows what lies between the lines that two texts begin and end with.
func DiffLines(want, got string) string {
	a, b := slices.Collect(strings.Lines(want)), slices.Collect(strings.Lines(got))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	var diff strings.Builder
	for _, line := range a {
		diff.WriteString("- " + line)
	}
	for _, line := range b {
		diff.WriteString("+ " + line)
	}
	return diff.String()
}
