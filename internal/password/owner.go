package password

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// OwnerFile returns the path of the owner's password. Where the kernel cannot say who a
// client is, knowing that password proves that the client is the user who runs the server.
// There is one for all of a user's servers, so that the commands find it from any directory.
func OwnerFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "gpgo", "password"), err
}

// ReadOwner returns the owner's password.
func ReadOwner() (string, error) {
	path, err := OwnerFile()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("other users have access to %s; remove it to have a new password made", path)
	}
	content, err := os.ReadFile(path)
	password := strings.TrimSpace(string(content))
	if err == nil && password == "" {
		err = fmt.Errorf("%s is empty; remove it to have a new password made", path)
	}
	return password, err
}

// KeepOwner returns the owner's password, which it makes if there is none.
func KeepOwner() (string, error) {
	if password, err := ReadOwner(); !errors.Is(err, fs.ErrNotExist) {
		return password, err
	}
	path, err := OwnerFile()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, rand.Text())
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return "", err
	}
	// Unlike a rename, a link does not replace what another server has just made.
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return ReadOwner()
}
