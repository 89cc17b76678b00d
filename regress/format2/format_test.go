package format2

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/frozen"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/archive"
)

var keep = flag.String("keep", "", "freeze what the scripts make in this folder")

// both returns format 1's script of a name, and then this format's.
func both(t *testing.T, name string) string {
	return frozen.Script(t, "../../format1/testdata/"+name) + frozen.Script(t, name)
}

func TestFrozenDirectory(t *testing.T) {
	fresh := t.TempDir()
	frozen.Write(t, fresh, both(t, "write.sql"))
	if *keep != "" {
		frozen.Keep(t, fresh, filepath.Join(*keep, "data"))
	}
	exercise := frozen.Exercise{Catalog: both(t, "catalog.sql"), History: both(t, "history.sql"), Change: both(t, "change.sql")}
	exercise.Compare(t, frozen.Copy(t), fresh)
}

func TestFrozenArchive(t *testing.T) {
	if *keep != "" {
		url := rig.Start(t, gpgo.Config{Segments: 3, Archive: filepath.Join(*keep, "archive"), ArchiveRetention: -1})
		frozen.Run(t, url, "postgres", frozen.Script(t, "archive.sql"))
		return
	}
	location, err := filepath.Abs("testdata/archive")
	rig.Must(t, err)
	from, err := archive.Open(location)
	rig.Must(t, err)
	restore := func(moment time.Time) (rows string, marked time.Time) {
		dir := t.TempDir()
		_, err := storage.Restore(t.Context(), from, moment, dir, storage.Options{})
		rig.Must(t, err)
		frozen.Check(t, dir)
		frozen.Serve(t, dir, 2, func(url string) {
			const query = "select concat_ws(' ', count(*), sum(id), (table total)), (select max(at) from marks) from t"
			var at *time.Time
			rig.Must(t, rig.Connect(t, url).QueryRow(t.Context(), query).Scan(&rows, &at))
			if at != nil {
				marked = *at
			}
		})
		return rows, marked
	}
	newest, marked := restore(time.Time{})
	earlier, _ := restore(marked)
	if newest != "2500 6252500 6252500" || earlier != "5000 12502500 12502500" {
		t.Errorf("the newest state has %s, and that at the mark %s", newest, earlier)
	}
}

// The directory has a record of each kind, but not a value in each field. Readers refuse a field that they do not know.
func TestStoredFieldsStay(t *testing.T) {
	store, err := storage.Open(frozen.Copy(t), storage.Options{})
	rig.Must(t, err)
	defer func() { rig.Must(t, store.Close()) }()
	fields := map[string]bool{}
	for _, o := range catalog.All[catalog.Object](store.Catalog()) {
		addFields(fields, strings.ReplaceAll(string(o.Kind()), " ", "_"), reflect.TypeOf(o), nil)
	}
	if *keep != "" {
		rig.Must(t, os.WriteFile(filepath.Join(*keep, "fields.txt"), []byte(strings.Join(slices.Sorted(maps.Keys(fields)), "\n")+"\n"), 0o644))
	}
	for field := range strings.FieldsSeq(frozen.Script(t, "fields.txt")) {
		if !fields[field] {
			t.Errorf("the stored field %s is gone", field)
		}
	}
}

// addFields adds the paths of JSON names within a type. A type within itself counts once.
func addFields(fields map[string]bool, path string, t reflect.Type, outer []reflect.Type) {
	switch kind := t.Kind(); {
	case slices.Contains(outer, t), t.Implements(reflect.TypeFor[json.Marshaler]()):
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		addFields(fields, path, t.Elem(), outer)
		return
	case kind == reflect.Struct:
		for f := range t.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if f.Anonymous && name == "" {
				addFields(fields, path, f.Type, append(outer, t))
			} else if f.IsExported() && name != "-" {
				addFields(fields, path+"."+name, f.Type, append(outer, t))
			}
		}
		return
	}
	fields[path] = true
}
