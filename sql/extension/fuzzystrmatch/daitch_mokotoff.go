package fuzzystrmatch

import (
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

// chart is Randy Daitch's and Gary Mokotoff's. A line has spellings, and then their digits at the start of a name, before
// a vowel, and elsewhere, with - for none. A spelling that is said in two ways has two such sets.
const chart = `AI AJ AY EI EJ EY OI OJ OY UI UJ UY: 0,1,-
AU: 0,7,-
A E I O U UE: 0,-,-
EU: 1,1,-
IA IE IO IU Y: 1,-,-
B F FB P PF PH V W: 7,7,7
CHS: 5,54,54
CH: 5,5,5 4,4,4
CK: 5,5,5 45,45,45
C: 5,5,5 4,4,4
CZ CS CSZ CZS DRZ DRS DS DSH DSZ DZ DZH DZS SCH SH SZ S TCH TTCH TTSCH TRZ TRS TSCH TSH TS TTS TTSZ TC TZ TTZ TZS TSZ ZH ZS ZSCH ZSH Z: 4,4,4
D DT T TH: 3,3,3
G K KH Q: 5,5,5
H: 5,5,-
J: 1,-,- 4,4,4
KS X: 5,54,54
L: 8,8,8
M N: 6,6,6
MN NM: 66,66,66
RZ RS: 94,94,94 4,4,4
R: 9,9,9
SCHTSCH SCHTSH SCHTCH SHTCH SHCH SHTSH STCH STSCH SC STRZ STRS STSH SZCZ SZCS ZDZ ZDZH ZHDZH: 2,4,4
SHT SCHT SCHD ST SZT SHD SZD SD ZD ZHD: 2,43,43
Ą Ę: -,-,6 -,-,-
Ţ Ț: 3,3,3 4,4,4`

const (
	codeLength      = 6
	longestSpelling = 7
)

// digits are those of one way to say a spelling: at the start, before a vowel, and elsewhere.
type digits [3]string

var spellings = sync.OnceValue(func() map[string][]digits {
	all := map[string][]digits{}
	for line := range strings.Lines(chart) {
		written, said, _ := strings.Cut(line, ":")
		for spelling := range strings.FieldsSeq(written) {
			for way := range strings.FieldsSeq(strings.ReplaceAll(said, "-", "")) {
				all[spelling] = append(all[spelling], digits(strings.Split(way, ",")))
			}
		}
	}
	return all
})

// chartLetters returns a name in upper case, without Latin-1's accents, and without what the chart lacks.
func chartLetters(name string) string {
	const latin1 = "AAAAAAECEEEEIIIIDNOOOOO OUUUUYDS" // from À on
	return strings.Map(func(char rune) rune {
		switch {
		case char == 'Ÿ':
			return 'Y'
		case char >= 'À' && char <= 'ß' && char != '×':
			return rune(latin1[char-'À'])
		case char >= 'A' && char <= 'Z', strings.ContainsRune("ĄĘŢȚ", char):
			return char
		}
		return -1
	}, strings.ToUpper(name))
}

// nextSpelling cuts off the longest one that the letters start with.
func nextSpelling(letters string) (ways []digits, rest string) {
	for length := min(len(letters), longestSpelling); length > 0; length-- {
		if ways := spellings()[letters[:length]]; ways != nil {
			return ways, letters[length:]
		}
	}
	return nil, ""
}

// partialCode is one way to say a name so far, with the last digit that its last spelling had.
type partialCode struct {
	code string
	last byte
}

func (p partialCode) then(sound string) partialCode {
	if sound == "" {
		return partialCode{code: p.code}
	}
	added := sound
	if sound[0] == p.last { // one sound that is written twice
		added = sound[1:]
	}
	code := p.code + added
	return partialCode{code[:min(len(code), codeLength)], sound[len(sound)-1]}
}

func daitchMokotoff(name string) kernel.Maybe[types.Array] {
	ways, rest := nextSpelling(chartLetters(name))
	if ways == nil {
		return kernel.Maybe[types.Array]{}
	}
	codes := []partialCode{{}}
	var complete []partialCode // PostgreSQL lists these first
	for isFirst := true; ways != nil; isFirst = false {
		var following []digits
		following, rest = nextSpelling(rest)
		var longer []partialCode
		for _, code := range codes {
			for _, way := range ways {
				for _, sound := range soundsBefore(way, following, isFirst) {
					if next := code.then(sound); len(next.code) == codeLength {
						complete = append(complete, next)
					} else if !slices.Contains(longer, next) {
						longer = append(longer, next)
					}
				}
			}
		}
		codes, ways = longer, following
	}
	var values []types.Value
	for _, p := range append(complete, codes...) {
		if padded := types.TextValue((p.code + "000000")[:codeLength]); !slices.ContainsFunc(values, padded.Identical) {
			values = append(values, padded)
		}
	}
	return kernel.If(types.List(values), true)
}

// soundsBefore returns the digits that a way to say a spelling has before each way to say the next one. A vowel's start with 0 or 1.
func soundsBefore(way digits, following []digits, isFirst bool) (sounds []string) {
	switch {
	case isFirst:
		return way[:1]
	case following == nil:
		return way[2:]
	}
	for _, next := range following {
		if next[0] == "0" || next[0] == "1" {
			sounds = append(sounds, way[1])
		} else {
			sounds = append(sounds, way[2])
		}
	}
	return sounds
}
