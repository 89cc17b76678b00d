// Package pgcrypto is the extension pgcrypto's digests, password hashes and random bytes. It has no encryption.
//
// This package is part of the engine's inside and has no stable API.
package pgcrypto

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	_ "github.com/gpgo/gpgo/sql/function/builtin" // which has gen_random_uuid
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const varying = kernel.Volatile | kernel.Effectless

func init() {
	fn := kernel.Describe
	extension.Register(extension.Extension{Name: "pgcrypto", Version: "1.3", Comment: "cryptographic functions"},
		fn("digest", "A hash: md5, sha1, sha224, sha256, sha384, sha512, or sha3-224 to sha3-512.", "digest('abc', 'md5')", `\x900150983cd24fb0d6963f7d28e17f72`,
			kernel.F2("text, text -> bytea", digest), kernel.F2("bytea, text -> bytea", digest)),
		fn("hmac", "The same with a key.", "hmac('abc', 'key', 'md5')", `\xd2fe98063f876b03193afb49b4979591`,
			kernel.F3("text, text, text -> bytea", keyedDigest), kernel.F3("bytea, bytea, text -> bytea", keyedDigest)),
		fn("crypt", "A password's hash, by the method and salt that start a result of gen_salt or an earlier hash.", "crypt('secret', '$1$abcdefgh')", "$1$abcdefgh$cHJi5PXp/ki/ktXzqlk6I1",
			kernel.F2("text, text -> text", crypt)),
		fn("gen_salt", "A random salt for bf, md5, sha256crypt or sha512crypt, with an optional number of rounds.", "left(gen_salt('bf', 8), 7)", "$2a$08$",
			kernel.F1("text -> text", func(method string) string { return newSalt(method, 0) }, varying), kernel.F2("text, int4 -> text", newSalt, varying)),
		fn("gen_random_bytes", "Up to 1,024 random bytes.", "length(gen_random_bytes(16))", "16", kernel.F1("int4 -> bytea", randomBytes, varying)),
		fn("gen_random_uuid", "A random UUID, for scripts that name the extension's schema.", "uuid_extract_version(public.gen_random_uuid())", "4",
			*function.Builtin("gen_random_uuid").Overload),
	)
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha3224": func() hash.Hash { return sha3.New224() },
	"sha3256": func() hash.Hash { return sha3.New256() },
	"sha3384": func() hash.Hash { return sha3.New384() },
	"sha3512": func() hash.Hash { return sha3.New512() },
}

func hashNamed(name string) func() hash.Hash {
	newHash := hashes[strings.ReplaceAll(strings.ToLower(name), "-", "")]
	if newHash == nil {
		panic(pgerr.New(pgerr.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, name))
	}
	return newHash
}

func digest(data []byte, algorithm string) []byte {
	h := hashNamed(algorithm)()
	h.Write(data)
	return h.Sum(nil)
}

func keyedDigest(data, key []byte, algorithm string) []byte {
	h := hmac.New(hashNamed(algorithm), key)
	h.Write(data)
	return h.Sum(nil)
}

func randomBytes(count int64) []byte {
	if count < 1 || count > 1024 {
		panic(pgerr.New(pgerr.ExternalRoutineInvocationException, "Length not in range"))
	}
	random := make([]byte, count)
	rand.Read(random)
	return random
}
