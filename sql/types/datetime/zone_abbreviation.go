package datetime

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// fixedAbbreviations are those that PostgreSQL knows by default, by minutes east of Greenwich.
var fixedAbbreviations = map[int]string{
	-600: "hst taht", -570: "mart", -540: "akst gamt", -480: "akdt pst", -420: "mst pdt", -360: "cst galt mdt",
	-300: "act cdt cot est pet", -240: "amt ast bot edt", -210: "nft nst", -180: "adt bra brt clst gft pmst pyst uyt wgt",
	-150: "ndt", -120: "brst fnt pmdt uyst wgst", -60: "azot egt fnst", 0: "azost egst gmt uct ut utc wet z zulu",
	60: "bst cet met mez wat wetdst", 120: "bdst cest cetdst eet ist mest mesz metdst sast", 180: "eat eest eetdst fet idt",
	210: "irt", 240: "msd mut ret sct", 270: "aft", 300: "must mvt pkt tft tjt uzt", 345: "npt",
	360: "almt bdt btt kgst pkst uzst xjt yekst", 390: "mmt", 420: "almst cxt ict wast",
	480: "awst bnt bort cct hkt myt pht wadt", 525: "acwst", 540: "awsst jayt jst kst pwt ulast wdt", 570: "acst cast",
	600: "aest chut ddut kdt ligt mpt pgt trut yapt", 630: "acdt acsst cadt lhst sadt", 660: "aedt aesst pont vut",
	720: "fjt gilt mht nzst nzt tvt wakt wft", 765: "chast", 780: "fjst nzdt tot", 825: "chadt",
}

// movingAbbreviations have meant several offsets, and follow the clocks of a place.
var movingAbbreviations = map[string]string{
	"America/Argentina/Buenos_Aires": "arst art", "America/Asuncion": "pyt", "America/Caracas": "vet", "America/Guyana": "gyt",
	"America/Santiago": "clt", "Antarctica/Davis": "davt", "Antarctica/Mawson": "mawt", "Asia/Anadyr": "anast anat",
	"Asia/Ashgabat": "tmt", "Asia/Baku": "azst azt", "Asia/Bishkek": "kgt", "Asia/Colombo": "lkt", "Asia/Irkutsk": "irkst irkt",
	"Asia/Kamchatka": "petst pett", "Asia/Krasnoyarsk": "krast krat", "Asia/Magadan": "magst magt",
	"Asia/Novosibirsk": "novst novt", "Asia/Omsk": "omsst omst", "Asia/Singapore": "sgt", "Asia/Tbilisi": "gest get",
	"Asia/Ulaanbaatar": "ulat", "Asia/Vladivostok": "vlast vlat", "Asia/Yakutsk": "yakst yakt", "Asia/Yekaterinburg": "yekt",
	"Asia/Yerevan": "amst", "Atlantic/Stanley": "fkst fkt", "Australia/Lord_Howe": "lhdt", "Europe/Volgograd": "volt",
	"Indian/Chagos": "iot", "Pacific/Easter": "easst east", "Pacific/Fakaofo": "tkt", "Pacific/Kiritimati": "lint",
	"Pacific/Kosrae": "kost", "Pacific/Niue": "nut", "Pacific/Rarotonga": "ckt",
}

var abbreviations = sync.OnceValue(func() map[string]*time.Location {
	// MSK never means Moscow's summer time, so it cannot follow Moscow's clocks.
	zones := map[string]*time.Location{"msk": newZone("MSK", "MSK-3",
		period{offset: 3 * 3600},
		period{time.Date(2011, time.March, 26, 23, 0, 0, 0, time.UTC), 4 * 3600},
		period{time.Date(2014, time.October, 25, 22, 0, 0, 0, time.UTC), 3 * 3600})}
	for minutes, names := range fixedAbbreviations {
		for name := range strings.FieldsSeq(names) {
			if zones[name] = time.UTC; minutes != 0 {
				zones[name] = time.FixedZone(strings.ToUpper(name), minutes*60)
			}
		}
	}
	for place, names := range movingAbbreviations {
		for name := range strings.FieldsSeq(names) {
			zones[name], _ = namedZone(place)
		}
	}
	return zones
})

// Abbreviation finds a zone by a name such as PST.
func Abbreviation(name string) (*time.Location, bool) {
	zone := abbreviations()[strings.ToLower(name)]
	return zone, zone != nil
}

// Abbreviations returns the names that Abbreviation knows, in lower case and in order.
func Abbreviations() []string { return slices.Sorted(maps.Keys(abbreviations())) }

var summerAbbreviations = strings.Fields(`acsst aesst almst awsst azost bdst brst bst cest cetdst clst eest eetdst egst fjst
	fnst kgst mest mesz metdst msd must pkst pyst ulast uyst uzst wetdst wgst yekst`)

// IsDaylightAbbreviation reports whether one of Abbreviations always names a summer time.
func IsDaylightAbbreviation(name string) bool {
	return slices.Contains(summerAbbreviations, name) || strings.HasSuffix(name, "dt") && name != "bdt" && name != "lhdt"
}
