package network

import (
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// sixOctets has the ways to write a macaddr, other than six groups.
var sixOctets = regexp.MustCompile(`^(?:\w{6}[:-]?\w{6}|\w{4}\.\w{4}\.\w{4}|\w{4}-\w{4}-\w{4})$`)

var withoutSeparators = strings.NewReplacer(":", "", "-", "", ".", "")

// ParseMAC reads a MAC address of six bytes.
func ParseMAC(text string) (mac []byte, ok bool) {
	digits := withoutSeparators.Replace(text)
	if !sixOctets.MatchString(text) {
		groups := strings.Split(text, ":")
		if len(groups) == 1 {
			groups = strings.Split(text, "-")
		}
		if len(groups) != 6 || slices.ContainsFunc(groups, func(g string) bool { return g == "" || len(g) > 2 }) {
			return nil, false
		}
		digits = ""
		for _, group := range groups {
			digits += strings.Repeat("0", 2-len(group)) + group
		}
	}
	mac, err := hex.DecodeString(digits)
	return mac, err == nil
}

// pairs is pairs of digits with at most one kind of separator.
var pairs = regexp.MustCompile(`^(?:(?:\w\w:?)+|(?:\w\w-?)+|(?:\w\w\.?)+)$`)

// ParseMAC8 reads a MAC address of six or eight bytes, and returns eight.
func ParseMAC8(text string) (mac []byte, ok bool) {
	mac, err := hex.DecodeString(withoutSeparators.Replace(text))
	if len(mac) == 6 {
		mac = WidenMAC(mac)
	}
	return mac, err == nil && len(mac) == 8 && pairs.MatchString(text)
}

// WidenMAC returns the EUI-64 form of an address of six bytes.
func WidenMAC(mac []byte) []byte { return slices.Concat(mac[:3], []byte{0xff, 0xfe}, mac[3:]) }

// AppendMAC appends an address's text.
func AppendMAC(dst, mac []byte) []byte {
	for i := range mac {
		if i > 0 {
			dst = append(dst, ':')
		}
		dst = hex.AppendEncode(dst, mac[i:i+1])
	}
	return dst
}
