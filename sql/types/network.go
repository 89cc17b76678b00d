package types

import (
	"bytes"
	"net/netip"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/network"
)

// The network addresses. A cidr is held as an inet is, and a MAC address as its bytes.
var (
	Inet     = define(869, 1041, Def{Name: "inet", Category: CategoryNetwork, Preferred: true, Len: -1, Rep: RepBytes, Codec: inetCodec("inet")})
	Cidr     = define(650, 651, Def{Name: "cidr", Category: CategoryNetwork, Len: -1, Rep: RepBytes, Codec: inetCodec("cidr")})
	Macaddr  = define(829, 1040, Def{Name: "macaddr", Category: CategoryUser, Len: 6, Rep: RepBytes, Codec: macCodec("macaddr", 6, network.ParseMAC)})
	Macaddr8 = define(774, 775, Def{Name: "macaddr8", Category: CategoryUser, Len: 8, Rep: RepBytes, Codec: macCodec("macaddr8", 8, network.ParseMAC8)})
)

// The protocol's numbers for the families of address.
const familyIPv4, familyIPv6 = 2, 3

func inetCodec(name string) Codec {
	cidr := name == "cidr"
	return Codec{
		Parse: func(buf, text []byte, _ *Format) (Value, error) {
			p, ok := network.Parse(string(text), cidr)
			switch {
			case !ok:
				return Null, invalidSyntax(name, text)
			case cidr && p != p.Masked():
				return Null, pgerr.New(pgerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).Detail("Value has bits set to right of mask.")
			}
			return Value{Bytes: network.Append(buf, p)}, nil
		},
		Print: func(dst []byte, v Value, _ *Format) []byte {
			return network.AppendText(dst, network.Decode(v.Bytes), cidr)
		},
		Decode: func(buf, wire []byte, _ *Format) (_ Value, err error) {
			defer pgerr.Catch(&err)
			r := wireReader(wire)
			header := r.take(4) // the family, the mask, whether it is a cidr, and the length
			address, _ := netip.AddrFromSlice(r.take(int(header[3])))
			p := netip.PrefixFrom(address, int(header[1]))
			if !p.IsValid() || header[0] != familyOf(address) || cidr && p != p.Masked() {
				return Null, pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid external "%s" value`, name)
			}
			return Value{Bytes: network.Append(buf, p)}, checkLength(r, 0)
		},
		Encode: func(dst []byte, v Value, _ *Format) []byte {
			p := network.Decode(v.Bytes)
			dst = append(dst, familyOf(p.Addr()), byte(p.Bits()), byte(BoolValue(cidr).Word), byte(p.Addr().BitLen()/8))
			return append(dst, p.Addr().AsSlice()...)
		},
	}
}

func familyOf(address netip.Addr) byte {
	if address.Is4() {
		return familyIPv4
	}
	return familyIPv6
}

func macCodec(name string, size int, parse func(string) ([]byte, bool)) Codec {
	return Codec{
		Parse: func(_, text []byte, _ *Format) (Value, error) {
			mac, ok := parse(string(bytes.Trim(text, blanks)))
			if !ok {
				return Null, invalidSyntax(name, text)
			}
			return Value{Bytes: mac}, nil
		},
		Print: func(dst []byte, v Value, _ *Format) []byte { return network.AppendMAC(dst, v.Bytes) },
		Decode: func(_, wire []byte, _ *Format) (Value, error) {
			if len(wire) == 6 && size == 8 {
				wire = network.WidenMAC(wire)
			}
			return Value{Bytes: wire}, checkLength(wire, size)
		},
		Encode: appendBytes,
	}
}
