package file

import (
	"bytes"

	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// LateRejects is a Stream for one execution, whose rows may be rejected after they have been read.
type LateRejects struct{ *Stream }

// WithLateRejects leaves the notice of bad rows to Finish.
func (s *Stream) WithLateRejects() LateRejects {
	s.rejects = &pgcopy.Rejects{Log: s.Log}
	return LateRejects{s}
}

// Reject implements logical.Rejecter. The row's text is gone by now, so it is written again in the input's format.
func (s LateRejects) Reject(row *vector.Batch, line int64, cause error) error {
	rejection := pgcopy.Rejection{Line: line, Message: cause.Error()}
	options := *s.Options
	options.Header, options.Encoding = false, nil
	names := sliceutil.Map(s.Columns, func(c pgcopy.Column) string { return c.Name })
	columnTypes := sliceutil.Map(s.Columns, func(c pgcopy.Column) types.T { return c.Type })
	w, err := pgcopy.NewWriter(&options, names, columnTypes, s.Format, func(text []byte) error {
		rejection.Row = bytes.Clone(bytes.TrimSuffix(text, []byte("\n")))
		return nil
	})
	if err != nil {
		return err
	}
	if err := w.Write(row); err != nil {
		return err
	}
	if err := s.rejects.AddParsed(rejection, s.Options); err != nil {
		return pgerr.From(err).Where("COPY %s, line %d", s.Table, line)
	}
	return nil
}

// Finish tells of the rows that were passed over, once the statement has succeeded.
func (s LateRejects) Finish() {
	if notice := s.rejects.Notice(s.Options); notice != nil {
		s.Notify(notice)
	}
}
