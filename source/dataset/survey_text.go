package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/sql/field"
)

// errEnough ends the survey of a file before its end.
var errEnough = errors.New("enough has been seen")

// textSurvey is the survey of one file of text.
type textSurvey struct {
	*survey
	file                    *File
	input                   Input
	bytes                   int64
	hasComment, hasEmptyRow bool
}

// newVisitor measures a chunk's shapes, which is most of the work, before it waits for its turn.
func (t *textSurvey) newVisitor() tabular.Visitor {
	var shapes []infer.Shape
	return func(c *tabular.Chunk, await func() bool) error {
		for isFirst := true; ; isFirst = false {
			rows, err := c.Next(math.MaxInt)
			if rows != nil {
				shapes = slices.Grow(shapes[:0], len(rows.Columns))[:len(rows.Columns)]
				for i := range shapes {
					shapes[i].Measure(rows, i)
				}
			}
			if !await() {
				return nil
			}
			if isFirst && t.hasEnough() {
				return errEnough
			}
			if rows == nil {
				t.finish(c)
				return err
			}
			if err := t.observe(rows, shapes); err != nil {
				return err
			}
		}
	}
}

func (t *textSurvey) hasEnough() bool {
	if t.bytes == 0 {
		return false
	}
	o := &t.options
	hasBytes := o.SampleBytes > 0 && t.sampledBytes >= o.SampleBytes
	hasRows := o.SampleRows > 0 && t.sampledRows >= o.SampleRows
	if hasBytes || hasRows {
		t.Complete = false
		return true
	}
	return t.file.Format != tabular.JSON && !slices.ContainsFunc(t.Columns, (*infer.Column).NeedsMoreValues)
}

func (t *textSurvey) observe(rows *field.Rows, shapes []infer.Shape) error {
	if len(rows.Broken) > 0 && t.firstBroken == nil {
		t.firstBroken = InFile(t.input.Name, rows.Broken[0].Err)
	}
	positions, err := t.match(t.file, rows.Names, toInfer)
	for i, at := range positions {
		if at != ignored && t.Columns[at].NeedsMoreValues() {
			t.Columns[at].Observe(rows, i, &shapes[i])
		}
	}
	t.file.Rows += float64(rows.Len())
	t.sampledRows += int64(rows.Len())
	return err
}

func (t *textSurvey) finish(c *tabular.Chunk) {
	t.bytes += int64(c.Size())
	t.sampledBytes += int64(c.Size())
	if c.Comment != 0 && !t.hasComment {
		t.hasComment = true
		t.notice(t.input.Name + ": " + tabular.CommentNotice(c.Comment))
	}
	if c.EmptyRow != 0 && !t.hasEmptyRow {
		t.hasEmptyRow = true
		t.notice(fmt.Sprintf("%s: line %d has no values, and such lines are left out; COPY reads them as rows of NULLs", t.input.Name, c.EmptyRow))
	}
}
