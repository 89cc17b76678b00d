package fuzzystrmatch

import "strings"

// Lawrence Philips's Double Metaphone, which gives a word two codes: as English speakers say it, and as they may in its own language.

// sounds are what some letters add to each of the codes, and how many letters those are.
type sounds struct {
	first, second string
	letters       int
}

func both(sound string, letters int) sounds { return sounds{sound, sound, letters} }

// name is a word with what the rules know of its origin. Its text ends in spaces, which some rules look for.
type name struct {
	word
	last int
	// slavic is set if it looks Slavic or Germanic, and germanic if it starts as Dutch and German names do.
	slavic, germanic bool
}

func doubleMetaphone(text string) [2]string {
	const length = 4
	n := &name{word: word{text: upper(text) + "     "}, last: len(text) - 1}
	n.slavic = strings.ContainsAny(n.text, "WK") || strings.Contains(n.text, "CZ")
	n.germanic = n.startsWith("VAN ", "VON ", "SCH")
	var first, second string
	switch {
	case n.startsWith("GN", "KN", "PN", "WR", "PS"):
		n.at++
	case n.startsWith("X"):
		first, second = "S", "S"
		n.at++
	}
	for n.at <= n.last && min(len(first), len(second)) < length {
		s := n.sounds()
		first += s.first
		second += s.second
		n.at += s.letters
	}
	return [2]string{first[:min(len(first), length)], second[:min(len(second), length)]}
}

func (n *name) isVowel(offset int) bool { return n.is(offset, "AEIOUY") }

// span returns 2 if the next letter is one of the given ones, which then adds nothing, and otherwise 1.
func (n *name) span(silent string) int {
	if n.is(1, silent) {
		return 2
	}
	return 1
}

func (n *name) sounds() sounds {
	switch letter := n.letter(0); letter {
	case 'A', 'E', 'I', 'O', 'U', 'Y':
		if n.at == 0 {
			return both("A", 1)
		}
	case 'B', 'F', 'K', 'N', 'Q', 'V':
		return both(strings.NewReplacer("B", "P", "Q", "K", "V", "F").Replace(string(letter)), n.span(string(letter)))
	case 'C':
		return n.ofC()
	case 'D':
		return n.ofD()
	case 'G':
		return n.ofG()
	case 'H':
		if (n.at == 0 || n.isVowel(-1)) && n.isVowel(1) {
			return both("H", 2)
		}
	case 'J':
		return n.ofJ()
	case 'L':
		return n.ofL()
	case 'M':
		if n.has(-1, "UMB") && (n.at+1 == n.last || n.has(2, "ER")) { // dumb, plumber
			return both("M", 2)
		}
		return both("M", n.span("M"))
	case 'P':
		if n.is(1, "H") {
			return both("F", 2)
		}
		return both("P", n.span("PB"))
	case 'R':
		if n.at == n.last && !n.slavic && n.has(-2, "IE") && !n.has(-4, "ME", "MA") { // Rogier, but not Hochmeier
			return sounds{"", "R", 1}
		}
		return both("R", n.span("R"))
	case 'S':
		return n.ofS()
	case 'T':
		return n.ofT()
	case 'W':
		return n.ofW()
	case 'X':
		if n.at != n.last || !n.has(-2, "AU", "OU") { // Breaux
			return both("KS", n.span("CX"))
		}
	case 'Z':
		return n.ofZ()
	}
	return both("", 1)
}

func (n *name) ofC() sounds {
	switch {
	case n.at > 1 && !n.isVowel(-2) && n.has(-1, "ACH") && !n.is(2, "I") && (!n.is(2, "E") || n.has(-2, "BACHER", "MACHER")):
		return both("K", 2)
	case n.at == 0 && n.has(0, "CAESAR"):
		return both("S", 2)
	case n.has(0, "CH"):
		return n.ofCH()
	case n.has(0, "CZ") && !n.has(-2, "WICZ"):
		return sounds{"S", "X", 2}
	case n.has(1, "CIA"): // focaccia
		return both("X", 3)
	case n.has(0, "CC") && (n.at != 1 || !n.is(-1, "M")): // but not McClellan
		return n.ofCC()
	case n.has(0, "CK", "CG", "CQ"):
		return both("K", 2)
	case n.has(0, "CIO", "CIE", "CIA"):
		return sounds{"S", "X", 2}
	case n.is(1, softeners):
		return both("S", 2)
	case n.has(1, " C", " Q", " G"): // Mac Gregor
		return both("K", 3)
	case n.has(1, "CE", "CI"):
		return both("K", 1)
	}
	return both("K", n.span("CKQ"))
}

func (n *name) ofCC() sounds {
	switch {
	case !n.is(2, "IEH") || n.has(2, "HU"): // Bacchus
		return both("K", 2)
	case n.at == 1 && n.is(-1, "A") || n.has(-1, "UCCEE", "UCCES"): // accident, succeed
		return both("KS", 3)
	}
	return both("X", 3)
}

func (n *name) ofCH() sounds {
	isGreek := n.at == 0 && n.has(1, "HARAC", "HARIS", "HOR", "HYM", "HIA", "HEM") && !n.startsWith("CHORE")
	beforeConsonant := (n.at == 0 || n.is(-1, "AOUE")) && n.is(2, "LRNMBHFVW ")
	switch {
	case n.has(0, "CHIA"):
		return both("K", 2)
	case n.at > 0 && n.has(0, "CHAE"): // Michael
		return sounds{"K", "X", 2}
	case isGreek, n.germanic, beforeConsonant, n.has(-2, "ORCHES", "ARCHIT", "ORCHID"), n.is(2, "TS"), n.at > 0 && n.startsWith("MC"):
		return both("K", 2)
	case n.at > 0:
		return sounds{"X", "K", 2}
	}
	return both("X", 2)
}

func (n *name) ofD() sounds {
	switch {
	case n.has(0, "DG") && n.is(2, softeners): // edge
		return both("J", 3)
	case n.has(0, "DG"):
		return both("TK", 2)
	}
	return both("T", n.span("TD"))
}

func (n *name) ofG() sounds {
	switch {
	case n.is(1, "H"):
		return n.ofGH()
	case n.is(1, "N") && n.at == 1 && n.isVowel(-1) && !n.slavic:
		return sounds{"KN", "N", 2}
	case n.is(1, "N") && !n.has(2, "EY") && !n.slavic: // but not Cagney
		return sounds{"N", "KN", 2}
	case n.is(1, "N"):
		return both("KN", 2)
	case n.has(1, "LI") && !n.slavic: // Tagliaro
		return sounds{"KL", "L", 2}
	case n.at == 0 && n.has(1, "Y", "ES", "EP", "EB", "EL", "EY", "IB", "IL", "IN", "IE", "EI", "ER"),
		n.has(1, "ER", "Y") && !n.startsWith("DANGER", "RANGER", "MANGER") && !n.is(-1, "EI") && !n.has(-1, "RGY", "OGY"):
		return sounds{"K", "J", 2}
	case !n.is(1, softeners) && !n.has(-1, "AGGI", "OGGI"):
		return both("K", n.span("G"))
	case n.germanic || n.has(1, "ET"):
		return both("K", 2)
	case n.has(1, "IER "):
		return both("J", 2)
	}
	return sounds{"J", "K", 2}
}

func (n *name) ofGH() sounds {
	switch {
	case n.at == 0 && n.is(2, "I"): // Ghislane
		return both("J", 2)
	case !n.isVowel(-1):
		return both("K", 2)
	case n.is(-2, "BHD"), n.is(-3, "BHD"), n.is(-4, "BH"): // Hugh, bough, Broughton
	case n.is(-1, "U") && n.is(-3, "CGLRT"): // laugh
		return both("F", 2)
	case !n.is(-1, "I"):
		return both("K", 2)
	}
	return both("", 2)
}

func (n *name) ofJ() sounds {
	switch letters := n.span("J"); {
	case n.startsWith("SAN ") || n.at == 0 && n.has(0, "JOSE "):
		return both("H", 1)
	case n.has(0, "JOSE"):
		return sounds{"J", "H", 1}
	case n.at == 0: // Jankelowicz, Yankelovich
		return sounds{"J", "A", letters}
	case n.isVowel(-1) && !n.slavic && n.is(1, "AO"): // bajador
		return sounds{"J", "H", letters}
	case n.at == n.last:
		return sounds{"J", "", letters}
	case n.is(1, "LTKSNMBZ") || n.is(-1, "SKL"):
		return both("", letters)
	default:
		return both("J", letters)
	}
}

func (n *name) ofL() sounds {
	toLast := n.last - n.at
	endsAsSpanish := n.has(toLast-1, "AS", "OS") || n.is(toLast, "AO")
	if toLast == 2 && n.has(-1, "ILLO", "ILLA", "ALLE") || endsAsSpanish && n.has(-1, "ALLE") { // Cabrillo, Gallegos
		return sounds{"L", "", 2}
	}
	return both("L", n.span("L"))
}

func (n *name) ofS() sounds {
	switch {
	case n.has(-1, "ISL", "YSL"): // island
		return both("", 1)
	case n.at == 0 && n.has(0, "SUGAR"):
		return sounds{"X", "S", 1}
	case n.has(1, "HEIM", "HOEK", "HOLM", "HOLZ"):
		return both("S", 2)
	case n.is(1, "H"):
		return both("X", 2)
	case n.has(1, "IO", "IA") && n.slavic:
		return both("S", 3)
	case n.has(1, "IO", "IA"):
		return sounds{"S", "X", 3}
	case n.at == 0 && n.is(1, "MNLW"), n.is(1, "Z"): // Smith is like Schmidt
		return sounds{"S", "X", n.span("Z")}
	case n.is(1, "C"):
		return n.ofSC()
	case n.at == n.last && n.has(-2, "AI", "OI"): // Artois
		return sounds{"", "S", 1}
	}
	return both("S", n.span("S"))
}

func (n *name) ofSC() sounds {
	switch {
	case n.has(2, "HER", "HEN"): // Schenker
		return sounds{"X", "SK", 3}
	case n.has(2, "HOO", "HUY", "HED", "HEM"): // school
		return both("SK", 3)
	case n.is(2, "H") && n.at == 0 && !n.isVowel(3) && !n.is(3, "W"):
		return sounds{"X", "S", 3}
	case n.is(2, "H"):
		return both("X", 3)
	case n.is(2, softeners):
		return both("S", 3)
	}
	return both("SK", 3)
}

func (n *name) ofT() sounds {
	switch {
	case n.has(0, "TION", "TIA", "TCH"):
		return both("X", 3)
	case !n.has(0, "TH", "TTH"):
		return both("T", n.span("TD"))
	case n.has(2, "OM", "AM") || n.germanic: // Thomas
		return both("T", 2)
	}
	return sounds{"0", "T", 2}
}

func (n *name) ofW() sounds {
	s := both("", 1)
	switch {
	case n.is(1, "R"):
		return both("R", 2)
	case n.at == 0 && n.isVowel(1): // Wasserman is like Vasserman
		s = sounds{"A", "F", 1}
	case n.at == 0 && n.is(1, "H"):
		s = both("A", 1)
	}
	switch {
	case n.at == n.last && n.isVowel(-1), n.has(-1, "EWSKI", "EWSKY", "OWSKI", "OWSKY"), n.startsWith("SCH"):
		s.second += "F"
	case n.has(0, "WICZ", "WITZ"):
		s = sounds{s.first + "TS", s.second + "FX", 4}
	}
	return s
}

func (n *name) ofZ() sounds {
	switch {
	case n.is(1, "H"): // Zhao
		return both("J", 2)
	case n.has(1, "ZO", "ZI", "ZA"), n.slavic && n.at > 0 && !n.is(-1, "T"):
		return sounds{"S", "TS", n.span("Z")}
	}
	return both("S", n.span("Z"))
}
