// Package inet registers the functions, operators and casts of network addresses.
//
// This package is part of the engine's inside and has no stable API.
package inet

import (
	"fmt"
	"math/big"
	"net/netip"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/network"
)

const (
	topic      = "Network addresses"
	infallible = kernel.Infallible
)

type prefix = netip.Prefix

var fn = kernel.Describe

func init() {
	function.RegisterCast(function.Implicit, kernel.Declare("cidr -> inet"))
	function.RegisterCast(function.Assignment, mapped("inet -> cidr", prefix.Masked))
	function.RegisterCast(function.Assignment, kernel.ForTypes("text varchar bpchar", "inet -> T", func(signature string) function.Overload {
		return printed(signature, func(dst []byte, p prefix) []byte { return network.AppendText(dst, p, true) })
	})...)
	kernel.Register(topic,
		fn("<<", "Is a smaller subnet of.", "inet '10.1.2.3' << '10/8'", "t", test(func(a, b prefix) bool { return a.Bits() > b.Bits() && a.Overlaps(b) })),
		fn("<<=", "Is a subnet of, or the same network.", "inet '10/8' <<= '10/8'", "t", test(func(a, b prefix) bool { return a.Bits() >= b.Bits() && a.Overlaps(b) })),
		fn(">>", "Has as a smaller subnet.", "inet '10/8' >> '10/8'", "f", test(func(a, b prefix) bool { return a.Bits() < b.Bits() && a.Overlaps(b) })),
		fn(">>=", "Has as a subnet, or is the same network.", "inet '10/8' >>= '10/8'", "t", test(func(a, b prefix) bool { return a.Bits() <= b.Bits() && a.Overlaps(b) })),
		fn("&&", "Whether either network holds the other.", "inet '10.1/16' && '10/8'", "t", test(prefix.Overlaps)),
		fn("inet_same_family", "Whether two addresses are both IPv4 or both IPv6.", "inet_same_family('::1', '10.0.0.1')", "f", test(sameFamily)),
		fn("~", "Bitwise NOT.", "~ inet '10.0.0.1'", "245.255.255.254",
			mapped("inet -> inet", func(p prefix) prefix { return netip.PrefixFrom(addressOf(complement(p.Addr().AsSlice())), p.Bits()) })),
		fn("&", "Bitwise AND.", "inet '10.1.2.3' & '255.255.0.0'", "10.1.0.0", bitwise("AND", and)),
		fn("|", "Bitwise OR.", "inet '10.1.2.3' | '0.0.0.255'", "10.1.2.255", bitwise("OR", or)),
		fn("+", "A later address.", "inet '10.0.0.255' + 2", "10.0.1.1",
			kernel.F3("inet, int8 -> inet", func(dst kernel.Buf, a []byte, n int64) kernel.Buf { return advance(dst, a, big.NewInt(n)) }),
			kernel.F3("int8, inet -> inet", func(dst kernel.Buf, n int64, a []byte) kernel.Buf { return advance(dst, a, big.NewInt(n)) })),
		fn("-", "An earlier address, or the distance between two.", "inet '10.0.1.1' - inet '10.0.0.255'", "2",
			kernel.F3("inet, int8 -> inet", func(dst kernel.Buf, a []byte, n int64) kernel.Buf {
				return advance(dst, a, new(big.Int).Neg(big.NewInt(n)))
			}),
			kernel.F2("inet, inet -> int8", distance)),
		fn("abbrev", "The shortest text.", "abbrev(cidr '10.1.0.0/16')", "10.1/16",
			printed("inet -> text", func(dst []byte, p prefix) []byte { return network.AppendText(dst, p, false) }),
			printed("cidr -> text", appendAbbreviated)),
		fn("host", "The address as text, without its mask.", "host('10.1.2.3/8')", "10.1.2.3",
			printed("inet -> text", func(dst []byte, p prefix) []byte { return network.AppendHost(dst, p.Addr()) })),
		fn("family", "4 or 6.", "family('::1')", "6", kernel.F1("inet -> int4", family, infallible)),
		fn("masklen", "The length of the mask.", "masklen('10.1.2.3/8')", "8",
			kernel.F1("inet -> int4", func(a []byte) int { return network.Decode(a).Bits() }, infallible)),
		fn("set_masklen", "Changes the length of the mask.", "set_masklen(cidr '10.1.2.0/24', 16)", "10.1.0.0/16",
			kernel.F3("inet, int4 -> inet", func(dst kernel.Buf, a []byte, bits int64) kernel.Buf { return network.Append(dst, withMask(a, bits)) }),
			kernel.F3("cidr, int4 -> cidr", func(dst kernel.Buf, a []byte, bits int64) kernel.Buf {
				return network.Append(dst, withMask(a, bits).Masked())
			})),
		fn("network", "The network of an address.", "network('10.1.2.3/8')", "10.0.0.0/8", mapped("inet -> cidr", prefix.Masked)),
		fn("broadcast", "The last address of the network.", "broadcast('10.1.2.3/8')", "10.255.255.255/8",
			mapped("inet -> inet", func(p prefix) prefix {
				return netip.PrefixFrom(addressOf(or(p.Addr().AsSlice(), complement(maskOf(p)))), p.Bits())
			})),
		fn("netmask", "The mask as an address.", "netmask('10.1.2.3/12')", "255.240.0.0",
			mapped("inet -> inet", func(p prefix) prefix { return netip.PrefixFrom(addressOf(maskOf(p)), p.Addr().BitLen()) })),
		fn("hostmask", "The complement of the mask.", "hostmask('10.1.2.3/12')", "0.15.255.255",
			mapped("inet -> inet", func(p prefix) prefix { return netip.PrefixFrom(addressOf(complement(maskOf(p))), p.Addr().BitLen()) })),
		fn("inet_merge", "The smallest network that holds two others.", "inet_merge('10.1.0.0/16', '10.2.0.0/16')", "10.0.0.0/14",
			kernel.F3("inet, inet -> cidr", merge)),
	)
}

func test(holds func(a, b prefix) bool) function.Overload {
	return kernel.F2("inet, inet -> bool", func(a, b []byte) bool { return holds(network.Decode(a), network.Decode(b)) }, infallible)
}

func mapped(signature string, f func(prefix) prefix) function.Overload {
	return printed(signature, func(dst []byte, p prefix) []byte { return network.Append(dst, f(p)) })
}

func printed(signature string, write func([]byte, prefix) []byte) function.Overload {
	return kernel.F2(signature, func(dst kernel.Buf, a []byte) kernel.Buf { return write(dst, network.Decode(a)) }, infallible)
}

func sameFamily(a, b prefix) bool { return a.Addr().Is4() == b.Addr().Is4() }

func family(a []byte) int {
	if network.Decode(a).Addr().Is4() {
		return 4
	}
	return 6
}

func addressOf(bytes []byte) netip.Addr {
	address, _ := netip.AddrFromSlice(bytes)
	return address
}

func maskOf(p prefix) []byte {
	ones := complement(make([]byte, p.Addr().BitLen()/8))
	return netip.PrefixFrom(addressOf(ones), p.Bits()).Masked().Addr().AsSlice()
}

func complement(a []byte) []byte { return bytewise(a, a, func(x, _ byte) byte { return ^x }) }
func and(a, b []byte) []byte     { return bytewise(a, b, func(x, y byte) byte { return x & y }) }
func or(a, b []byte) []byte      { return bytewise(a, b, func(x, y byte) byte { return x | y }) }

func bytewise(a, b []byte, combine func(x, y byte) byte) []byte {
	result := make([]byte, len(a))
	for i := range a {
		result[i] = combine(a[i], b[i])
	}
	return result
}

// decodePair decodes the operands of an operation that needs them to be of one family.
func decodePair(verb string, a, b []byte) (p, q prefix) {
	p, q = network.Decode(a), network.Decode(b)
	if !sameFamily(p, q) {
		panic(pgerr.New(pgerr.InvalidParameterValue, "cannot %s inet values of different sizes", verb))
	}
	return p, q
}

func bitwise(verb string, combine func(a, b []byte) []byte) function.Overload {
	return kernel.F3("inet, inet -> inet", func(dst kernel.Buf, a, b []byte) kernel.Buf {
		p, q := decodePair(verb, a, b)
		return network.Append(dst, netip.PrefixFrom(addressOf(combine(p.Addr().AsSlice(), q.Addr().AsSlice())), max(p.Bits(), q.Bits())))
	})
}

func numberOf(p prefix) *big.Int { return new(big.Int).SetBytes(p.Addr().AsSlice()) }

func outOfRange() *pgerr.Error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "result is out of range")
}

func advance(dst, a []byte, by *big.Int) []byte {
	p := network.Decode(a)
	sum := by.Add(by, numberOf(p))
	if sum.Sign() < 0 || sum.BitLen() > p.Addr().BitLen() {
		panic(outOfRange())
	}
	return network.Append(dst, netip.PrefixFrom(addressOf(sum.FillBytes(p.Addr().AsSlice())), p.Bits()))
}

func distance(a, b []byte) int64 {
	p, q := decodePair("subtract", a, b)
	difference := new(big.Int).Sub(numberOf(p), numberOf(q))
	if !difference.IsInt64() {
		panic(outOfRange())
	}
	return difference.Int64()
}

// withMask takes -1 for the longest mask.
func withMask(a []byte, bits int64) prefix {
	address := network.Decode(a).Addr()
	if bits == -1 {
		bits = int64(address.BitLen())
	}
	p := netip.PrefixFrom(address, int(bits))
	if !p.IsValid() {
		panic(pgerr.New(pgerr.InvalidParameterValue, "invalid mask length: %d", bits))
	}
	return p
}

func merge(dst kernel.Buf, a, b []byte) kernel.Buf {
	p, q := network.Decode(a), network.Decode(b)
	if !sameFamily(p, q) {
		panic(pgerr.New(pgerr.InvalidParameterValue, "cannot merge addresses from different families"))
	}
	common := p.Addr().BitLen() - new(big.Int).Xor(numberOf(p), numberOf(q)).BitLen()
	return network.Append(dst, netip.PrefixFrom(p.Addr(), min(common, p.Bits(), q.Bits())).Masked())
}

// appendAbbreviated leaves out the octets, or the groups, that the mask does not reach.
func appendAbbreviated(dst []byte, p prefix) []byte {
	var text string
	switch address := p.Addr(); {
	case address.Is4():
		text = strings.Join(strings.Split(address.String(), ".")[:max((p.Bits()+7)/8, 1)], ".")
	case p.Bits() == 0:
		text = "::"
	default:
		text = abbreviateGroups(p)
	}
	return fmt.Appendf(dst, "%s/%d", text, p.Bits())
}

func abbreviateGroups(p prefix) string {
	count := max((p.Bits()+15)/16, 2)
	if count == 8 {
		return string(network.AppendHost(nil, p.Addr()))
	}
	address := p.Addr().AsSlice()
	text := ":"
	for i := range count {
		text += fmt.Sprintf("%x:", int(address[2*i])<<8|int(address[2*i+1]))
	}
	for zeros := count; zeros > 0; zeros-- {
		if before, after, found := strings.Cut(text, ":"+strings.Repeat("0:", zeros)); found {
			return strings.TrimPrefix(before, ":") + "::" + strings.TrimSuffix(after, ":")
		}
	}
	return strings.Trim(text, ":")
}
