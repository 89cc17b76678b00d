package types

import "github.com/gpgo/gpgo/sql/types/xmldoc"

// XML is held as the text that was given.
var XML = define(142, 143, Def{Name: "xml", Category: CategoryUser, Len: -1, Rep: RepBytes, Incomparable: true, Codec: Codec{
	Parse:  parseXML,
	Print:  printXML,
	Decode: decodeText(parseXML),
	Encode: func(dst []byte, v Value, f *Format) []byte { return f.AppendClientText(dst, printXML(nil, v, f)) },
}})

func parseXML(_, text []byte, f *Format) (Value, error) {
	return Value{Bytes: text}, xmldoc.Check(string(text), f.XMLDocument)
}

func printXML(dst []byte, v Value, _ *Format) []byte {
	return xmldoc.AppendOutput(dst, string(v.Bytes))
}
