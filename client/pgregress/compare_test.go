package pgregress

import "testing"

func TestCompare(t *testing.T) {
	steps := []Step{
		{Input: "SELECT a;\n", Output: "1\n2\n", unordered: true},
		{Input: "SELECT a ORDER BY a;\n", Output: "1\n2\n"},
		{Input: "-- start_ignore\nSELECT now();\n", Output: "today\n", ignored: true},
	}
	const ordered, ignored = "SELECT a ORDER BY a;\n", "-- start_ignore\nSELECT now();\nyesterday\n"
	for expected, want := range map[string]string{
		"SELECT a;\n2\n1\n" + ordered + "1\n2\n" + ignored: "",
		"SELECT a;\n2\n1\n" + ordered + "2\n1\n" + ignored: ordered + "- 2\n- 1\n+ 1\n+ 2\n\n",
		"SELECT a;\n1\n" + ordered + "1\n2\n" + ignored:    "SELECT a;\n+ 2\n\n",
		"SELECT a;\n1\n2\n" + ignored:                      ordered + "+ 1\n+ 2\n\n",
	} {
		diff, updated := compare(steps, expected)
		if again, _ := compare(steps, updated); diff != want || again != "" {
			t.Errorf("against %q: got %q, want %q; after rewriting, %q", expected, diff, want, again)
		}
	}
}
