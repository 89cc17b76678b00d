// Package network reads, prints and encodes IP and MAC addresses.
//
// This package is part of the engine's inside and has no stable API.
package network

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"
)

// Append appends the encoding of an inet or a cidr, which is part of the data format: the address's
// length, its network, the length of the mask and then the address. These bytes order as the values do.
func Append(dst []byte, p netip.Prefix) []byte {
	address := p.Addr().AsSlice()
	dst = append(dst, byte(len(address)))
	dst = append(dst, p.Masked().Addr().AsSlice()...)
	dst = append(dst, byte(p.Bits()))
	return append(dst, address...)
}

// Decode undoes Append.
func Decode(encoded []byte) netip.Prefix {
	size := int(encoded[0])
	address, _ := netip.AddrFromSlice(encoded[size+2:])
	return netip.PrefixFrom(address, int(encoded[size+1]))
}

// Parse reads an inet, or a cidr, whose host bits it leaves to the caller to check.
func Parse(text string, cidr bool) (_ netip.Prefix, ok bool) {
	host, mask, hasMask := strings.Cut(text, "/")
	bits, err := strconv.ParseUint(mask, 10, 8)
	if hasMask && err != nil {
		return netip.Prefix{}, false
	}
	if strings.Contains(host, ":") {
		address, err := netip.ParseAddr(host)
		if !hasMask {
			bits = 128
		}
		return netip.PrefixFrom(address, int(bits)), err == nil && address.Zone() == "" && bits <= 128
	}
	octets := parseOctets(host, cidr)
	switch {
	case len(octets) == 0 || len(octets) > 4:
		return netip.Prefix{}, false
	case !hasMask && cidr:
		bits = impliedMask(octets)
	case !hasMask:
		bits = 32
	}
	var address [4]byte
	copy(address[:], octets)
	return netip.PrefixFrom(netip.AddrFrom4(address), int(bits)), bits <= 32 && (cidr || int(bits/8) <= len(octets))
}

// parseOctets reads what may be only the start of an IPv4 address, or returns nil.
func parseOctets(host string, cidr bool) (octets []byte) {
	if digits, isHex := strings.CutPrefix(strings.ToLower(host), "0x"); isHex && cidr {
		octets, err := hex.DecodeString(digits + strings.Repeat("0", len(digits)%2))
		if err != nil {
			return nil
		}
		return octets
	}
	if !cidr {
		host = strings.TrimSuffix(host, ".")
	}
	for part := range strings.SplitSeq(host, ".") {
		octet, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			return nil
		}
		octets = append(octets, byte(octet))
	}
	return octets
}

// impliedMask is that of a network's class, widened to the octets that were written.
func impliedMask(octets []byte) uint64 {
	class := 8
	switch first := octets[0]; {
	case first == 224 && len(octets) == 1:
		return 4
	case first >= 240:
		class = 32
	case first >= 224:
	case first >= 192:
		class = 24
	case first >= 128:
		class = 16
	}
	return uint64(max(class, 8*len(octets)))
}

// AppendHost appends an address without a mask.
func AppendHost(dst []byte, address netip.Addr) []byte {
	// PostgreSQL keeps the dotted form of the IPv4-compatible addresses, which netip has dropped.
	b := address.As16()
	if address.Is6() && [12]byte(b[:12]) == [12]byte{} && binary.BigEndian.Uint16(b[12:]) != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return address.AppendTo(dst)
}

// AppendText appends an address, with its mask if that is wanted or does not cover it.
func AppendText(dst []byte, p netip.Prefix, withMask bool) []byte {
	dst = AppendHost(dst, p.Addr())
	if withMask || !p.IsSingleIP() {
		dst = strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
	}
	return dst
}
