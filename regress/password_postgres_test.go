//go:build postgres

package regress

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/regress/rig"
)

// PostgreSQL prepares a password with the same code as libpq.
func TestPasswordsOnPostgres(t *testing.T) {
	blocks := [][2]rune{
		{'a', 'z'}, {0xA0, 0x17F}, {0x300, 0x36F}, {0x591, 0x6FF}, {0xB3E, 0xB57}, {0xF71, 0xF81}, {0x1100, 0x11FF}, {0x1800, 0x180F},
		{0x1E00, 0x218F}, {0xAC00, 0xAC40}, {0xF900, 0xFFFD}, {0x1F100, 0x1F10A}, {0x2F800, 0x2FA1D},
	}
	txn, err := rig.Connect(t, os.Getenv("GPGO_TEST_POSTGRES")).Begin(t.Context())
	rig.Must(t, err)
	_, err = txn.Exec(t.Context(), "set local scram_iterations = 1; create role regress_passwords")
	rig.Must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var secret strings.Builder
		for range 1 + random.IntN(4) {
			block := blocks[random.IntN(len(blocks))]
			secret.WriteRune(block[0] + random.Int32N(block[1]-block[0]+1))
		}
		_, err := txn.Exec(t.Context(), "alter role regress_passwords password '"+secret.String()+"'")
		rig.Must(t, err)
		var verifier string
		rig.Must(t, txn.QueryRow(t.Context(), "select rolpassword from pg_authid where rolname = 'regress_passwords'").Scan(&verifier))
		if !password.Matches(verifier, secret.String()) {
			t.Errorf("PostgreSQL does not prepare %+q as %+q", secret.String(), password.Prepare(secret.String()))
		}
	}
}
