package pgcrypto

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	unix "github.com/go-crypt/x/crypt"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// The library cannot be stopped, so these keep one hash within seconds.
const (
	maxCost          = 16
	maxRounds        = 1_000_000
	maxPasswordBytes = 1024
)

const (
	minRounds     = 1000
	defaultRounds = 5000
)

var (
	blowfishSalt = regexp.MustCompile(`^\$2a\$(0[4-9]|[12]\d|3[01])\$([./A-Za-z0-9]{22})`)
	md5Salt      = regexp.MustCompile(`^\$1\$([^$]{0,8})`)
	shaSalt      = regexp.MustCompile(`^\$([56])\$(?:rounds=(\d+)\$)?([./A-Za-z0-9]{0,16})`)
)

func crypt(password []byte, setting string) string {
	if match := blowfishSalt.FindStringSubmatch(setting); match != nil {
		cost, _ := strconv.Atoi(match[1])
		return blowfish(password, cost, match[2])
	}
	checkLimit("length in bytes of a password", len(password), maxPasswordBytes)
	if match := md5Salt.FindStringSubmatch(setting); match != nil {
		return match[0] + "$" + string(unix.KeyMD5Crypt(password, []byte(match[1])))
	}
	if match := shaSalt.FindStringSubmatch(setting); match != nil {
		return shaCrypt(password, match[1], match[2], match[3])
	}
	if len(setting) < 2 || strings.HasPrefix(setting, "$2a$") {
		panic(pgerr.New(pgerr.InvalidParameterValue, "invalid salt"))
	}
	panic(pgerr.Unsupported("crypt by any method but bf ($2a$), md5, sha256crypt and sha512crypt"))
}

func checkLimit(what string, n, limit int) {
	if n > limit {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "the %s for crypt can be at most %d", what, limit))
	}
}

func blowfish(password []byte, cost int, encodedSalt string) string {
	const usedBytes = 72
	checkLimit("cost", cost, maxCost)
	salt := pgerr.Must(bcrypt.Base64Decode([]byte(encodedSalt)))
	key := pgerr.Must(bcrypt.Key(password[:min(len(password), usedBytes)], salt, cost))
	return fmt.Sprintf("$2a$%02d$%s%s", cost, bcrypt.Base64Encode(salt), key)
}

func shaCrypt(password []byte, method, writtenRounds, salt string) string {
	newHash := sha256.New
	if method == "6" {
		newHash = sha512.New
	}
	prefix, rounds := "$"+method+"$", defaultRounds
	if writtenRounds != "" {
		rounds, _ = strconv.Atoi(writtenRounds)
		rounds = max(rounds, minRounds)
		checkLimit("number of rounds", rounds, maxRounds)
		prefix += fmt.Sprintf("rounds=%d$", rounds)
	}
	return prefix + salt + "$" + string(unix.KeySHACrypt(newHash, password, []byte(salt), rounds))
}

// newSalt takes zero rounds for the method's default.
func newSalt(method string, rounds int64) string {
	within := func(usual, least, most int64) int64 {
		if rounds = cmp.Or(rounds, usual); rounds < least || rounds > most {
			panic(pgerr.New(pgerr.InvalidParameterValue, "gen_salt: Incorrect number of rounds"))
		}
		return rounds
	}
	random := bcrypt.Base64Encode(randomBytes(16))
	switch strings.ToLower(method) {
	case "bf":
		return fmt.Sprintf("$2a$%02d$%s", within(6, 4, 31), random)
	case "md5":
		return fmt.Sprintf("$1$%s", random[:8])
	case "sha256crypt":
		return fmt.Sprintf("$5$rounds=%d$%s", within(defaultRounds, minRounds, 999_999_999), random[:16])
	case "sha512crypt":
		return fmt.Sprintf("$6$rounds=%d$%s", within(defaultRounds, minRounds, 999_999_999), random[:16])
	case "des", "xdes":
		panic(pgerr.Unsupported("crypt by DES"))
	}
	panic(pgerr.New(pgerr.InvalidParameterValue, "gen_salt: Unknown salt algorithm"))
}
