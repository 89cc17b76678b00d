package jsondoc

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

// randomValue has keys that contain each other, and strings that look like structure.
func randomValue(random *rand.Rand, depth int) any {
	pieces := []string{"a", "b", `"`, `\`, `"a": `, "{", "}", "[", "]", ", ", "é", strings.Repeat("x", 29)}
	text := func() (s string) {
		for range 1 + random.IntN(2) {
			s += pieces[random.IntN(1+random.IntN(len(pieces)))]
		}
		return s
	}
	switch kind := random.IntN(4); {
	case depth == 0 || kind == 0 && depth < 4:
		members := map[string]any{}
		for range random.IntN(7) {
			members[text()] = randomValue(random, depth+1)
		}
		return members
	case kind == 1 && depth < 4:
		return []any{randomValue(random, depth+1), randomValue(random, depth+1)}
	case kind == 2:
		return random.IntN(1000)
	}
	return text()
}

func TestKeysFindWhatADecoderDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text, _ := json.Marshal(randomValue(random, 0))
		canonical := Of(text).AppendCanonical(nil)
		var members map[string]json.RawMessage
		if err := json.Unmarshal(canonical, &members); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"a", "b", "aa", "é", `"a`, `\`} {
			if got := NewKey(name).Of(Of(canonical)); string(got) != string(members[name]) {
				t.Fatalf("member %q of %s is %s, want %s", name, canonical, got, members[name])
			}
		}
	}
}
