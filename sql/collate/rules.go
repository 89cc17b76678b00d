package collate

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// rules make the keys of one locale.
type rules struct {
	tag language.Tag
	options
	// library has *libraryCollators, each of which belongs to one goroutine at a time.
	library sync.Pool

	// prepare sets the fields below when the first key is made.
	prepare sync.Once
	// The primary weights from ownFirst to ownLast, of the language's own script, move in front of latinFirst.
	latinFirst, ownFirst, ownLast uint32
	// anchors are the primary weights that take one byte of a key, in rising order.
	anchors []uint32
	letters *letterTable
	// leastSecondary is that of a plain letter, or zero where an accent sorts before it, as pinyin's tones do.
	leastSecondary uint16
}

type libraryCollator struct {
	*collate.Collator
	buffer collate.Buffer
}

// rulesByTag shares the rules of a locale among its collations.
var rulesByTag sync.Map

func rulesFor(name string) (*rules, error) {
	if r, ok := rulesByTag.Load(name); ok {
		return r.(*rules), nil
	}
	tag, err := language.Raw.Parse(name)
	if err != nil {
		return nil, err
	}
	o, err := optionsOf(tag)
	if err != nil {
		return nil, err
	}
	r := &rules{tag: libraryTag(tag), options: o}
	r.library.New = func() any { return &libraryCollator{Collator: collate.New(r.tag)} }
	shared, _ := rulesByTag.LoadOrStore(name, r)
	return shared.(*rules), nil
}

// libraryTag keeps of a tag only what chooses a table of weights.
func libraryTag(tag language.Tag) language.Tag {
	plain, _ := language.Raw.Compose(tag.Raw())
	if base, _ := plain.Base(); base.String() == "no" || base.String() == "nb" {
		plain = language.MustParse("nn") // the library takes the other two for the root
	}
	if co := tag.TypeForKey("co"); co != "" && co != "standard" {
		plain, _ = plain.SetTypeForKey("co", co)
	}
	if va := tag.TypeForKey("va"); va != "" {
		plain, _ = plain.SetTypeForKey("va", va)
	}
	return plain
}

// apostrophes makes the curly ones weigh as the straight one, as they have since the library's tables were made.
var apostrophes = strings.NewReplacer("‘", "'", "’", "'")

// weigh asks the library for the weights of a text, and appends those of each level.
func (r *rules) weigh(text []byte, primary []uint32, secondary, tertiary []uint16) (_ []uint32, _, _ []uint16) {
	library := r.library.Get().(*libraryCollator)
	defer r.library.Put(library)
	library.buffer.Reset()
	if bytes.ContainsAny(text, "‘’") {
		text = []byte(apostrophes.Replace(string(text)))
	}
	// Its key has two zero bytes between levels. A primary weight takes a third byte if its first has the top bit.
	key := library.Key(&library.buffer, text)
	for key[0]|key[1] != 0 {
		if key[0] < 0x80 {
			primary = append(primary, uint32(binary.BigEndian.Uint16(key)))
			key = key[2:]
		} else {
			primary = append(primary, uint32(key[0]&0x7f)<<16|uint32(binary.BigEndian.Uint16(key[1:])))
			key = key[3:]
		}
	}
	for key = key[2:]; key[0]|key[1] != 0; key = key[2:] {
		secondary = append(secondary, binary.BigEndian.Uint16(key))
	}
	for _, weight := range key[2:] {
		tertiary = append(tertiary, uint16(weight))
	}
	return primary, secondary, tertiary
}

// firstPrimary returns the primary weight that a character starts with, or zero.
func (r *rules) firstPrimary(char rune) uint32 {
	if primary, _, _ := r.weigh([]byte(string(char)), nil, nil, nil); len(primary) > 0 {
		return primary[0]
	}
	return 0
}

// frequent are the characters whose primary weights are worth a byte of their own.
const frequent = " ,-.'_0123456789abcdefghijklmnopqrstuvwxyzабвгдежзийклмнопрстуфхцчшщъыьэюяαβγδεζηθικλμνξοπρστυφχψω"

func (r *rules) makeTables() {
	r.findOwnScript()
	for _, char := range frequent {
		r.anchors = append(r.anchors, r.reordered(r.firstPrimary(char)))
	}
	slices.Sort(r.anchors)
	r.anchors = slices.Compact(r.anchors)
	r.letters = new(letterTable)
	if _, secondary, _ := r.weigh([]byte("aā"), nil, nil, nil); slices.Min(secondary) == plainSecondary {
		r.leastSecondary = plainSecondary
	}
}

// ownScripts are those that ICU puts before Latin in the languages that are written in them.
var ownScripts = map[string]*unicode.RangeTable{
	"Arab": unicode.Arabic, "Armn": unicode.Armenian, "Beng": unicode.Bengali, "Cyrl": unicode.Cyrillic, "Deva": unicode.Devanagari,
	"Ethi": unicode.Ethiopic, "Geor": unicode.Georgian, "Grek": unicode.Greek, "Gujr": unicode.Gujarati, "Guru": unicode.Gurmukhi,
	"Hans": unicode.Han, "Hant": unicode.Han, "Hebr": unicode.Hebrew, "Khmr": unicode.Khmer, "Knda": unicode.Kannada,
	"Kore": unicode.Hangul, "Laoo": unicode.Lao, "Mlym": unicode.Malayalam, "Mymr": unicode.Myanmar, "Orya": unicode.Oriya,
	"Sinh": unicode.Sinhala, "Taml": unicode.Tamil, "Telu": unicode.Telugu, "Thai": unicode.Thai,
}

// findOwnScript finds the span of primary weights that the letters of the language's script have.
func (r *rules) findOwnScript() {
	script, _ := r.tag.Script()
	table := ownScripts[script.String()]
	if table == nil {
		return
	}
	r.latinFirst = r.firstPrimary('a')
	latinLast := r.firstPrimary('z')
	r.ownFirst = math.MaxUint32
	for _, span := range table.R16 {
		for char := rune(span.Lo); char <= rune(span.Hi); char += rune(span.Stride) {
			// A letter that the library's tables lack has a weight far from its script's.
			known := table == unicode.Han || table == unicode.Hangul || char < 0x1c00
			if !known || !unicode.In(char, unicode.Ll, unicode.Lo) || !norm.NFKC.IsNormalString(string(char)) {
				continue
			}
			if weight := r.firstPrimary(char); weight > latinLast && (weight < implicitWeights || table == unicode.Han) {
				r.ownFirst = min(r.ownFirst, weight)
				r.ownLast = max(r.ownLast, weight)
			}
		}
	}
}

// implicitWeights start the primary weights that follow from a code point alone.
const implicitWeights = 0x10000

// reordered returns a primary weight after the language's own script has moved.
func (r *rules) reordered(weight uint32) uint32 {
	switch {
	case weight < r.latinFirst || weight > r.ownLast:
		return weight
	case weight >= r.ownFirst:
		return weight - r.ownFirst + r.latinFirst
	}
	return weight + r.ownLast + 1 - r.ownFirst
}

// appendPrimary appends the code of a primary weight: an odd byte for an anchor, and for any
// other the even byte between its neighbours, with the weight itself.
func (r *rules) appendPrimary(dst []byte, weight uint32) []byte {
	weight = r.reordered(weight)
	place, isAnchor := slices.BinarySearch(r.anchors, weight)
	if isAnchor {
		return append(dst, byte(2*place+firstCode+1))
	}
	return append(dst, byte(2*place+firstCode), byte(weight>>16), byte(weight>>8), byte(weight))
}
