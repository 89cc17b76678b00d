package files

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// s3Config returns the settings with which a role asks for a URL. They are those of the server with the longest
// scope that covers it and has a mapping for the role. Only a URL that no server covers takes the environment's.
func s3Config(c *catalog.Catalog, role catalog.OID, url string) (objstore.S3Config, error) {
	servers := slices.DeleteFunc(catalog.All[*catalog.Server](c), func(s *catalog.Server) bool {
		return s.Wrapper != catalog.S3Wrapper.OID || !covers(s.Options.Get("scope"), url)
	})
	if len(servers) == 0 {
		return objstore.S3FromEnvironment(), nil
	}
	slices.SortStableFunc(servers, func(a, b *catalog.Server) int { return len(b.Options.Get("scope")) - len(a.Options.Get("scope")) })
	for _, s := range servers {
		if m := s.MappingFor(role); m != nil {
			return objstore.S3Config{
				Endpoint:        s.Options.Get("endpoint"),
				Region:          s.Options.Get("region"),
				AccessKeyID:     m.Options.Get("access_key_id"),
				SecretAccessKey: m.Options.Get("secret_access_key"),
				SessionToken:    m.Options.Get("session_token"),
			}, nil
		}
	}
	return objstore.S3Config{}, pgerr.New(pgerr.UndefinedObject, `user mapping not found for user "%s", server "%s"`, c.Object(role).Head().Name, servers[0].Name).
		Hint("A user mapping without options makes anonymous requests.")
}

// covers reports whether a URL is a scope, or lies below it. The empty scope covers all.
func covers(scope, url string) bool {
	return strings.HasPrefix(objstore.AsFolder(url), objstore.AsFolder(scope))
}
