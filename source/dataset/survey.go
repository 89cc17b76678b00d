package dataset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// survey is a Layout in the making.
type survey struct {
	*Layout
	ctx context.Context
	// origins has the column that each header was last matched with.
	origins map[header]int
	// These count the text that has been looked at.
	sampledBytes, sampledRows int64
	// firstBroken is the error of the first row that could not be split.
	firstBroken error
	parquetSurvey
}

// maxNotices keeps a folder of many files from telling the same of each.
const maxNotices = 20

func (s *survey) notice(text string) {
	if len(s.Notices) < maxNotices && !slices.Contains(s.Notices, text) {
		s.Notices = append(s.Notices, text)
	}
}

// Survey looks at some files. The format is that in which their folders' values are read.
func Survey(ctx context.Context, inputs []Input, o Options, format *types.Format) (*Layout, error) {
	s := &survey{Layout: &Layout{options: o, byName: map[string][]int{}}, ctx: ctx, origins: map[header]int{}}
	s.Options = o.Options.Options
	s.Complete = true
	for _, c := range o.Columns {
		s.addColumn(c.Name, c.Type)
	}
	if err := s.observeFiles(inputs); err != nil {
		return nil, err
	}
	if !o.AllowEmpty && !slices.ContainsFunc(s.Files, func(f *File) bool { return f.Format != "" }) {
		return nil, InFile(inputs[0].Name, tabular.ErrEmpty)
	}
	s.settleUnmarked()

	var fromFolders []folderColumn
	for i := 0; i < len(inputs) && !o.NoHive; i++ {
		found, err := s.observeFolders(s.Files[i], inputs[i].Name)
		if err != nil {
			return nil, err
		}
		fromFolders = append(fromFolders, found...)
	}
	notices, enough, err := s.Decide()
	if !enough && !s.Complete {
		o.SampleBytes, o.SampleRows = 0, 0
		return Survey(ctx, inputs, o, format)
	}
	if err != nil {
		return nil, InFile(describe(inputs), err)
	}
	if err := s.checkDialects(inputs, format); err != nil {
		return nil, err
	}
	s.Notices = append(s.Notices, notices...)
	for _, c := range fromFolders {
		if err := s.setPartition(c, format); err != nil {
			return nil, err
		}
	}
	if len(s.Columns) == 0 && o.Columns == nil {
		return nil, cmp.Or[error](s.firstBroken, pgerr.New(pgerr.BadCopyFileFormat, "%s names no column", inputs[0].Name))
	}
	s.noteUnrelatedFiles(inputs)
	return s.Layout, nil
}

// noteUnrelatedFiles names the files that have no column in common with any other, and so may not belong.
func (s *survey) noteUnrelatedFiles(inputs []Input) {
	filesWith := map[int]int{}
	for _, f := range s.Files {
		for position := range f.headers {
			filesWith[position]++
		}
	}
	for i, f := range s.Files {
		isShared := func(position int) bool { return filesWith[position] > 1 }
		own := slices.Collect(maps.Keys(f.headers))
		if len(own) > 0 && len(own) < len(filesWith) && !slices.ContainsFunc(own, isShared) {
			s.notice(inputs[i].Name + " has no column in common with the other files; to leave it out, name them by a pattern")
		}
	}
}

// checkDialects fails if the files that share a delimiter would be read otherwise on their own. Those with
// another delimiter come from another program, so they say nothing about these ones' decimal mark or order of dates.
func (s *survey) checkDialects(inputs []Input, format *types.Format) error {
	byDelimiter := map[byte][]Input{}
	for i, f := range s.Files {
		if f.Format != "" && f.Format != tabular.Parquet {
			byDelimiter[f.delimiter] = append(byDelimiter[f.delimiter], inputs[i])
		}
	}
	if len(byDelimiter) < 2 {
		return nil
	}
	o := s.options
	o.NoHive = true
	for _, delimiter := range slices.Sorted(maps.Keys(byDelimiter)) {
		alike := byDelimiter[delimiter]
		alone, err := Survey(s.ctx, alike, o, format)
		if err != nil {
			return err
		}
		if err := s.CheckReadsAs(&alone.Table); err != nil {
			return InFile(describe(alike), err)
		}
	}
	return nil
}

func describe(inputs []Input) string {
	if len(inputs) == 1 {
		return inputs[0].Name
	}
	return inputs[0].Name + " and the other files"
}

// observeFiles takes the files in order. It opens a few ahead, since a remote one takes a while to answer.
func (s *survey) observeFiles(inputs []Input) error {
	const ahead = 8

	ctx, cancel := context.WithCancel(s.ctx)
	var pending []<-chan opening
	defer func() {
		cancel()
		for _, result := range pending {
			(<-result).file.close()
		}
	}()
	for i, in := range inputs {
		// A workbook is held in memory, so it is not worth the wait that it saves.
		for len(pending) == 0 || len(pending) < ahead && s.isStreamed() {
			next := i + len(pending)
			if next == len(inputs) {
				break
			}
			pending = append(pending, s.openAsync(ctx, inputs[next]))
		}
		o := <-pending[0]
		pending = pending[1:]
		if o.err == nil {
			o.err = s.observeFile(in, o.file)
		}
		if err := cmp.Or(context.Cause(s.ctx), o.err); err != nil {
			return InFile(in.Name, err)
		}
	}
	return nil
}

// opening is the result of openAsync.
type opening struct {
	file *opened
	err  error
}

// openAsync opens a file on another goroutine. The caller must receive the result, and close its file.
func (s *survey) openAsync(ctx context.Context, in Input) <-chan opening {
	result := make(chan opening, 1)
	go func() {
		var o opening
		defer func() {
			if r := recover(); r != nil {
				o.err = pgerr.Recovered(r)
			}
			result <- o
		}()
		o.file, o.err = s.options.open(ctx, in, nil)
	}()
	return result
}

// isStreamed reports whether the last file was one that takes little memory while it is open.
func (s *survey) isStreamed() bool {
	return len(s.Files) > 0 && s.Files[len(s.Files)-1].Format != tabular.Workbook
}

func (s *survey) observeFile(in Input, file *opened) error {
	defer file.close()
	f := &File{columns: map[header]int{}, headers: map[int]header{}}
	s.Files = append(s.Files, f)
	if file == nil {
		return nil
	}
	f.Format = file.Format
	if f.Format == tabular.Parquet {
		return s.observeParquet(f, file)
	}
	for _, text := range file.Notices {
		s.notice(in.Name + ": " + text)
	}
	f.delimiter = file.Delimiter()
	s.DecimalCommas = s.DecimalCommas || f.delimiter == ';' // as where numbers have decimal commas
	if _, err := s.match(f, file.Header, toInfer); err != nil {
		return err
	}
	t := &textSurvey{survey: s, file: f, input: in, hasComment: slices.ContainsFunc(file.Notices, tabular.IsCommentNotice)}
	err := file.Visit(s.ctx, t.newVisitor)
	if errors.Is(err, errEnough) {
		// The rest of the file is taken to be like the sample, which is fewer stored bytes if it is compressed.
		sampled := min(t.bytes, file.content.done.Load())
		f.Rows *= max(float64(in.Size)/float64(sampled+1), 1)
		return nil
	}
	return err
}

func toInfer(int) types.T { return types.T{} }
