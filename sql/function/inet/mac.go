package inet

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/network"
)

func init() {
	const both = "macaddr macaddr8"
	unary := func(f func([]byte) []byte) []function.Overload {
		return kernel.ForTypes(both, "T -> T", func(signature string) function.Overload { return kernel.F1(signature, f, infallible) })
	}
	binary := func(f func(a, b []byte) []byte) []function.Overload {
		return kernel.ForTypes(both, "T, T -> T", func(signature string) function.Overload { return kernel.F2(signature, f, infallible) })
	}
	function.RegisterCast(function.Implicit, kernel.F1("macaddr -> macaddr8", network.WidenMAC, infallible), kernel.F1("macaddr8 -> macaddr", narrowMAC))
	const mac = "macaddr '08:00:2b:01:02:03'"
	kernel.Register(topic,
		fn("~", "Bitwise NOT of a MAC address.", "~ "+mac, "f7:ff:d4:fe:fd:fc", unary(complement)...),
		fn("&", "Bitwise AND of MAC addresses.", mac+" & '00:00:00:ff:ff:ff'", "00:00:00:01:02:03", binary(and)...),
		fn("|", "Bitwise OR of MAC addresses.", mac+" | '00:00:00:ff:ff:ff'", "08:00:2b:ff:ff:ff", binary(or)...),
		fn("trunc", "Keeps only the maker's three bytes.", "trunc("+mac+")", "08:00:2b:00:00:00",
			unary(func(mac []byte) []byte { return slices.Concat(mac[:3], make([]byte, len(mac)-3)) })...),
		fn("macaddr8_set7bit", "The modified EUI-64, for an IPv6 address.", "macaddr8_set7bit('08:00:2b:01:02:03')", "0a:00:2b:ff:fe:01:02:03",
			kernel.F1("macaddr8 -> macaddr8", func(mac []byte) []byte { return append([]byte{mac[0] | 2}, mac[1:]...) }, infallible)),
	)
}

func narrowMAC(mac []byte) []byte {
	narrow := slices.Concat(mac[:3], mac[5:])
	if !slices.Equal(network.WidenMAC(narrow), mac) {
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "macaddr8 data out of range to convert to macaddr").
			Hint("Only addresses whose fourth and fifth bytes are FF and FE can be converted."))
	}
	return narrow
}
