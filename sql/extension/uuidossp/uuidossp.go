// Package uuidossp is the extension uuid-ossp.
//
// This package is part of the engine's inside and has no stable API.
package uuidossp

import (
	"crypto/rand"

	"github.com/google/uuid"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func init() {
	// A UUID of version 1 would otherwise show the host's network address.
	uuid.SetNodeID(randomNode())
	fn := kernel.Describe
	extension.Register(extension.Extension{Name: "uuid-ossp", Version: "1.1", Comment: "generate universally unique identifiers (UUIDs)"},
		fn("uuid_generate_v1", "A UUID of the time, and of a node that is drawn when the server starts.", "uuid_extract_version(uuid_generate_v1())", "1",
			generated(uuid.NewUUID)),
		fn("uuid_generate_v1mc", "The same with a random node.", "uuid_extract_version(uuid_generate_v1mc())", "1",
			generated(func() (uuid.UUID, error) {
				id, err := uuid.NewUUID()
				copy(id[10:], randomNode())
				return id, err
			})),
		fn("uuid_generate_v3", "The UUID of a name, by MD5.", "uuid_generate_v3(uuid_ns_dns(), 'example.com')", "9073926b-929f-31c2-abc9-fad77ae3e8eb",
			named(uuid.NewMD5)),
		fn("uuid_generate_v4", "A random UUID.", "uuid_extract_version(uuid_generate_v4())", "4", generated(uuid.NewRandom)),
		fn("uuid_generate_v5", "The UUID of a name, by SHA-1.", "uuid_generate_v5(uuid_ns_dns(), 'example.com')", "cfbff0d1-9375-5685-968c-48ce8b15ae17",
			named(uuid.NewSHA1)),
		constant("uuid_nil", "The UUID of zeros.", uuid.Nil),
		constant("uuid_ns_dns", "The namespace of host names.", uuid.NameSpaceDNS),
		constant("uuid_ns_url", "The namespace of URLs.", uuid.NameSpaceURL),
		constant("uuid_ns_oid", "The namespace of ISO's object identifiers.", uuid.NameSpaceOID),
		constant("uuid_ns_x500", "The namespace of X.500's names.", uuid.NameSpaceX500),
	)
}

// randomNode has the bits of a multicast address that is locally administered, which no real one has.
func randomNode() []byte {
	node := make([]byte, 6)
	rand.Read(node)
	node[0] |= 3
	return node
}

func generated(generate func() (uuid.UUID, error)) function.Overload {
	return kernel.F1("-> uuid", func(*kernel.Row) []byte {
		id := pgerr.Must(generate())
		return id[:]
	}, kernel.Volatile, kernel.Effectless)
}

func named(hash func(uuid.UUID, []byte) uuid.UUID) function.Overload {
	return kernel.F2("namespace uuid, name text -> uuid", func(namespace, name []byte) []byte {
		id := hash(uuid.UUID(namespace), name)
		return id[:]
	})
}

func constant(name, doc string, id uuid.UUID) function.Function {
	return kernel.Describe(name, doc, name+"()", id.String(), kernel.F1("-> uuid", func(*kernel.Row) []byte { return id[:] }))
}
