package storage

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// ArchiveStatus is how far archiving has come.
type ArchiveStatus struct {
	Location string
	// Commit is the last that the archive has, and Time is when that was made. They are zero before the first backup.
	Commit uint64
	Time   time.Time
	// Lag is the age of the oldest change that it lacks.
	Lag time.Duration
	// Err is why the last attempt failed.
	Err error

	// behindSince is the time of the oldest change that has left the spool and is not shipped.
	behindSince time.Time
}

// ArchiveStatus returns nil if the store has no archive.
func (s *Store) ArchiveStatus() *ArchiveStatus {
	a := s.archiver
	if a == nil {
		return nil
	}
	waiting := a.spool.waitingSince()
	a.statusMu.Lock()
	defer a.statusMu.Unlock()
	status := a.status
	if !status.behindSince.IsZero() {
		waiting = status.behindSince
	}
	if !waiting.IsZero() {
		status.Lag = max(s.now().Sub(waiting), 0)
	}
	return &status
}

// FlushArchive returns once the archive has every commit so far, or else with the reason why it cannot take them.
func (s *Store) FlushArchive(ctx context.Context) error {
	a := s.archiver
	if a == nil {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the server has no archive").Hint("Start it with --archive.")
	}
	wanted := s.published.Load().commit
	for rounds := 0; ; rounds++ {
		a.statusMu.Lock()
		status, ended := a.status, a.roundEnded
		a.statusMu.Unlock()
		switch {
		case status.Commit >= wanted:
			return nil
		case status.Err != nil && rounds > 1: // the first may have begun before the call
			return pgerr.New(pgerr.IOError, "could not archive: %v", status.Err)
		}
		signal(a.wake)
		select {
		case <-ended:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
