package types

var (
	boolCodec, numericCodec, textCodec, nameCodec, charCodec, byteaCodec, uuidCodec, jsonCodec, jsonbCodec Codec
	dateCodec, timeCodec, timetzCodec, intervalCodec, voidCodec                                            Codec
	numericModifier, intervalModifier                                                                      *Modifier
	numericKey, bpcharKey, jsonbKey, timetzKey, intervalKey                                                func(dst, value []byte) []byte
)

func intCodec(string, int) Codec                    { return Codec{} }
func floatCodec(string, int) Codec                  { return Codec{} }
func timestampCodec(bool) Codec                     { return Codec{} }
func oidCodec(string) Codec                         { return Codec{} }
func objectNameCodec(OID) Codec                     { return Codec{} }
func placeholderCodec(string) Codec                 { return Codec{} }
func arrayCodec(*Def) Codec                         { return Codec{} }
func rowCodec([]Field) Codec                        { return Codec{} }
func vectorOf(name string, _ T) Def                 { return Def{Name: name} }
func lengthModifier(string, string, bool) *Modifier { return nil }
func precisionModifier(string, string) *Modifier    { return nil }
