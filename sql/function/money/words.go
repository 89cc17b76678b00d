package money

import "strings"

var (
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens         = strings.Fields("- - twenty thirty forty fifty sixty seventy eighty ninety")
	thousands    = []string{"", " thousand ", " million ", " billion ", " trillion ", " quadrillion "}
)

// inWords is cash_words.
func inWords(amount int64) string {
	cents, sign := uint64(amount), ""
	if amount < 0 {
		cents, sign = -cents, "minus "
	}
	var whole string
	for rest, i := cents/centsPerUnit, 0; rest > 0; rest, i = rest/1000, i+1 {
		if rest%1000 > 0 {
			whole = belowThousand(rest%1000) + thousands[i] + whole
		}
	}
	if whole == "" {
		whole = smallNumbers[0]
	}
	text := sign + whole + plural(" dollar", cents/centsPerUnit) + " and " + belowThousand(cents%centsPerUnit) + plural(" cent", cents%centsPerUnit)
	return strings.ToUpper(text[:1]) + text[1:]
}

func plural(noun string, count uint64) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func belowThousand(n uint64) string {
	switch {
	case n < 20:
		return smallNumbers[n]
	case n < 100 && n%10 == 0:
		return tens[n/10]
	case n < 100:
		return tens[n/10] + " " + smallNumbers[n%10]
	case n%100 == 0:
		return smallNumbers[n/100] + " hundred"
	case n%100 < 20:
		return smallNumbers[n/100] + " hundred and " + smallNumbers[n%100]
	}
	return smallNumbers[n/100] + " hundred " + belowThousand(n%100)
}
