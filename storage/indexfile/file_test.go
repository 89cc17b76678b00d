package indexfile

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/storage/datafile"
)

const seed = 7

type pair struct {
	key      string
	position int32
}

func build(t *testing.T, entries int, key func(int) string) (*Image, []pair) {
	var pairs []pair
	b := NewBuilder(entries)
	for i := range entries {
		p := pair{key: key(i), position: int32(i)}
		b.Add([]byte(p.key), len(p.key), p.position)
		pairs = append(pairs, p)
	}
	image, err := b.Finish(seed)
	if err != nil {
		t.Fatal(err)
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.key, b.key) })
	return image, pairs
}

func TestEntriesComeBackInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	keys := map[string]func(int) string{
		"random": func(int) string { return strconv.Itoa(random.Int()) },
		"few":    func(int) string { return strings.Repeat("\x00", random.IntN(12)) },
		"long":   func(int) string { return strings.Repeat("x", random.IntN(MaxKey-3)) + strconv.Itoa(random.IntN(999)) },
		"rising": func(i int) string { return strconv.Itoa(100_000 + i) },
	}
	for name, key := range keys {
		for _, entries := range []int{0, 1, 128, 129, 5000} {
			image, want := build(t, entries, key)
			var got []pair
			var buffer []byte
			for i := range image.Head.Blocks {
				block, err := image.Head.ReadBlock(bytes.NewReader(image.Data), i, &buffer)
				if err != nil {
					t.Fatal(err)
				}
				for entry := range block.Entries {
					got = append(got, pair{key: string(block.AppendKey(nil, entry)), position: block.Position(entry)})
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%d %s keys came back otherwise", entries, name)
			}
			for i, p := range want {
				block := image.Block(image.Head.Seek([]byte(p.key)))
				isFirst := i == 0 || want[i-1].key != p.key
				if isFirst && block.Position(block.Seek([]byte(p.key))) != p.position {
					t.Fatalf("among %d %s keys, %q is not found", entries, name, p.key)
				}
			}
		}
	}
}

func TestFilterPassesItsKeysAndFewOthers(t *testing.T) {
	const entries = 20_000
	image, _ := build(t, entries, strconv.Itoa)
	filter, err := image.Head.ReadFilter(bytes.NewReader(image.Data))
	if err != nil {
		t.Fatal(err)
	}
	others := 0
	for i := range entries {
		if !filter.MayHave(Hash([]byte(strconv.Itoa(i)))) {
			t.Fatalf("%d is lost", i)
		}
		if filter.MayHave(Hash([]byte(strconv.Itoa(entries + i)))) {
			others++
		}
	}
	if others > entries/400 {
		t.Errorf("%d other keys pass", others)
	}
}

func TestEveryByteIsChecksummed(t *testing.T) {
	image, _ := build(t, 300, strconv.Itoa)
	expectDamage := func(what string, data []byte, seed uint64) {
		if _, err := ReadImage(bytes.NewReader(data), seed); !errors.Is(err, datafile.ErrDamaged) {
			t.Fatalf("%s gave %v", what, err)
		}
	}
	for i := range image.Data {
		image.Data[i] ^= 1
		expectDamage("damage to byte "+strconv.Itoa(i), image.Data, seed)
		image.Data[i] ^= 1
		expectDamage("an end at byte "+strconv.Itoa(i), image.Data[:i], seed)
	}
	expectDamage("the index of another file", image.Data, seed+1)
}
