package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Span is a complete backup with the segments after it. Any moment from its Time to Until can be restored.
type Span struct {
	*Backup
	Segments []Segment
}

// Until returns the time of its last commit.
func (s Span) Until() time.Time {
	if len(s.Segments) == 0 {
		return s.Time
	}
	return s.Segments[len(s.Segments)-1].Until
}

// spans leaves each Backup with only its ID and Time.
func (a *Archive) spans(ctx context.Context, entries []entry) (spans []Span, _ error) {
	for _, e := range entries {
		if !e.isDone {
			continue
		}
		segments, err := a.segments(ctx, e.id)
		if err != nil {
			return nil, err
		}
		spans = append(spans, Span{Backup: &Backup{ID: e.id, Time: e.time}, Segments: segments})
	}
	return spans, nil
}

// List shows visit each span, the oldest first.
func (a *Archive) List(ctx context.Context, visit func(Span)) error {
	entries, err := a.entries(ctx)
	if err != nil {
		return err
	}
	spans, err := a.spans(ctx, entries)
	for _, span := range spans {
		if span.Backup, err = a.readBackup(ctx, span.ID); err != nil {
			return err
		}
		visit(span)
	}
	return err
}

// endOfTime is after every commit.
var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// nearest returns the span that has the last state at or before a moment, or -1 if all are later.
func nearest(spans []Span, moment time.Time) int {
	reach := func(s Span) time.Time { return slices.MinFunc([]time.Time{s.Until(), moment}, time.Time.Compare) }
	best := -1
	for i, span := range spans {
		if span.Time.After(moment) {
			continue
		}
		// On a tie the later backup wins, as it has less to replay.
		if best < 0 || !reach(span).Before(reach(spans[best])) {
			best = i
		}
	}
	return best
}

// ErrNoBackup is the cause of the error for a location that has none.
var ErrNoBackup = errors.New("no complete backup")

// Find returns what restores a moment, or the newest state if that is zero. Its last segment may go on past
// the moment. If it ends before the moment, later is the archive's next backup, if there is one.
func (a *Archive) Find(ctx context.Context, moment time.Time) (_ Span, later *Backup, _ error) {
	entries, err := a.entries(ctx)
	if err != nil {
		return Span{}, nil, err
	}
	spans, err := a.spans(ctx, entries)
	if err != nil {
		return Span{}, nil, err
	}
	if len(spans) == 0 {
		return Span{}, nil, fmt.Errorf("%s has %w", a.Name, ErrNoBackup)
	}
	if moment.IsZero() {
		moment = endOfTime
	}
	at := nearest(spans, moment)
	if at < 0 {
		return Span{}, nil, fmt.Errorf("%s goes back only to %s", a.Name, spans[0].Time.Format(time.RFC3339Nano))
	}
	span := spans[at]
	isPast := func(s Segment) bool { return s.Until.After(moment) }
	if last := slices.IndexFunc(span.Segments, isPast); last >= 0 {
		span.Segments = span.Segments[:last+1]
	} else if next := slices.IndexFunc(spans, func(s Span) bool { return s.Time.After(moment) }); next >= 0 {
		if later, err = a.readBackup(ctx, spans[next].ID); err != nil {
			return Span{}, nil, err
		}
	}
	for i, s := range span.Segments {
		if s.Number != i+1 {
			return Span{}, nil, a.damaged("segment %d after backup %s is missing, so only times up to %s can be restored",
				i+1, span.ID, Span{span.Backup, span.Segments[:i]}.Until().Format(time.RFC3339Nano))
		}
	}
	span.Backup, err = a.readBackup(ctx, span.ID)
	return span, later, err
}
