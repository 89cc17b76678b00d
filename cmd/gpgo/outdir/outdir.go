// Package outdir lets a command fill a directory wholly or not at all.
//
// This package is part of the engine's inside and has no stable API.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrNotEmpty is the cause of Fill's refusal.
var ErrNotEmpty = errors.New("not empty")

// Fill calls write once dir exists and is empty. If that fails, it leaves dir as it was: empty or missing.
func Fill(dir string, perm fs.FileMode, write func() error) error {
	entries, err := os.ReadDir(dir)
	existed := !errors.Is(err, fs.ErrNotExist)
	if existed && err != nil {
		return err
	} else if len(entries) > 0 {
		return fmt.Errorf("%s is %w", dir, ErrNotEmpty)
	}
	if err := os.MkdirAll(dir, perm); err != nil {
		return err
	}
	if err = write(); err == nil {
		return nil
	}
	if !existed {
		return errors.Join(err, os.RemoveAll(dir))
	}
	entries, listErr := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return errors.Join(err, listErr)
}
