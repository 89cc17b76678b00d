package hudi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/types"
)

func TestOnlyCommittedFilesCount(t *testing.T) {
	timeline := NewTimeline([]string{"20.inflight", "30.commit", "30.commit.requested", "40.replacecommit", "50.commit.requested", "60.clean", "hoodie.properties"})
	commits := map[string]*Commit{"40": {Replaced: map[string][]string{"p": {"b"}}}}
	var all []BaseFile
	for _, name := range []string{"p/a_0_10", "p/a_0_20", "p/b_0_10", "p/b_0_30", "b_0_30", "p/c_0_40", "p/c_0_45", "p/c_0_50"} {
		file, _ := ParseBaseFile(name + ".parquet")
		all = append(all, file)
	}
	for time, want := range map[string]string{"30": "[b_0_30 p/a_0_10 p/b_0_30]", "99": "[b_0_30 p/a_0_10 p/c_0_40]"} {
		got := sliceutil.Map(timeline.FilesAt(time, all, commits), func(f BaseFile) string { return strings.TrimSuffix(f.Path(), ".parquet") })
		if fmt.Sprint(got) != want {
			t.Errorf("at %s the files are %s", time, got)
		}
	}
}

func TestCommitsAreArchivedBeyondASavepoint(t *testing.T) {
	timeline := NewTimeline([]string{"10.commit", "10.savepoint", "30.commit", "50.commit"})
	for time, want := range map[string]bool{"05": true, "10": true, "20": true, "40": false} {
		if timeline.IsCommitted(time) != want {
			t.Errorf("IsCommitted(%s) is not %t", time, want)
		}
	}
}

func FuzzMetadata(f *testing.F) {
	f.Add([]byte(EncodeSchema([]types.Field{{Name: "a", Type: parquet.Decimal(9, 2)}, {Name: "b", Type: types.T{Def: types.Date.Array}}})))
	f.Add(Properties{"hoodie.table.name": "t", "hoodie.table.keygenerator.type": "SIMPLE"}.Encode())
	f.Fuzz(func(_ *testing.T, content []byte) {
		_, _ = ParseCommit(content)
		_, _ = ParseSchema(string(content))
		if p, err := ParseProperties(content); err == nil && p.Check() == nil {
			p.PartitionTexts("a=1")
		}
	})
}
