package types

var (
	jsonCodec, jsonbCodec = placeholderCodec("json"), placeholderCodec("jsonb")
	jsonbKey              func(dst, value []byte) []byte
)
