package conninfo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func TestOnlyTrustedStringsGetTheServersSecrets(t *testing.T) {
	passfile := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passfile, []byte("*:*:*:*:from-file\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PGPASSFILE", passfile)
	t.Setenv("PGPASSWORD", "from-environment")
	for _, c := range []struct {
		text     string
		trusted  bool
		password string
		code     pgerr.Code
	}{
		{text: "host=localhost", trusted: true, password: "from-environment"},
		{text: "host=localhost password=''", trusted: true, password: "from-file"},
		{text: "host=localhost password=own keepalives=1", password: "own"},
		{text: "postgres://ann:own@localhost/shop", password: "own"},
		{text: "postgres://localhost/shop?password=own", password: "own"},
		{text: "host=localhost", code: pgerr.ProhibitedSQLStatement},
		{text: "host=localhost password=''", code: pgerr.ProhibitedSQLStatement},
		{text: "postgres://ann:@localhost/shop", code: pgerr.ProhibitedSQLStatement},
		{text: "postgres://localhost/shop?password=", code: pgerr.ProhibitedSQLStatement},
		{text: "host=localhost password=own passfile=" + passfile, code: pgerr.InsufficientPrivilege},
		{text: "hots=localhost password=hunter2", trusted: true, code: pgerr.SyntaxError},
		{text: "password=hunter2 port=x", code: pgerr.SyntaxError},
	} {
		config, err := Parse(c.text, c.trusted)
		switch {
		case c.code != "" && (!pgerr.Is(err, c.code) || strings.Contains(err.Error(), "hunter2")):
			t.Errorf("%s gave %v, want %s", c.text, err, c.code)
		case c.code == "" && (err != nil || config.Password != c.password):
			t.Errorf("%s gave %+v, %v", c.text, config, err)
		}
	}
}
