package opentable

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var (
	metadataName = regexp.MustCompile(`\.metadata\.json(\.gz)?$`)
	// A catalog's files start with their number, and those of a table without one with v and that.
	metadataVersion = regexp.MustCompile(`^v?(\d+)[-.]`)
)

// findMetadata sets the table's folder, and returns the metadata file that a request names, or else the folder's newest.
func (t *icebergTable) findMetadata(ctx context.Context, r Request) (file string, err error) {
	location := normalizeLocation(r.Location)
	if metadataName.MatchString(location) {
		parent, _ := path.Split(location)
		t.folder, err = newFolder(r.Access, cmp.Or(strings.TrimSuffix(parent, "metadata/"), "."))
		return location, err
	}
	if t.folder, err = newFolder(r.Access, location); err != nil {
		return "", err
	}
	return t.currentMetadata(ctx)
}

// currentMetadata returns the metadata file with the greatest number, since a hint may be behind.
// It refuses if the folder shows that the numbers may not tell which is the newest.
func (t *icebergTable) currentMetadata(ctx context.Context) (string, error) {
	const subfolder = "metadata/"
	content, err := t.read(ctx, t.name+subfolder+"version-hint.text")
	if err != nil && !pgerr.Is(err, pgerr.UndefinedFile) {
		return "", err
	}
	hint := strings.TrimSpace(string(content))
	names, err := t.names(ctx, subfolder)
	if err != nil {
		return "", err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !metadataName.MatchString(name) || !metadataVersion.MatchString(name) })
	if len(names) == 0 {
		return "", t.errNoTable("Iceberg", "file metadata/*.metadata.json")
	}
	isFromCatalog := func(name string) bool { return name[0] != 'v' }
	isHinted := func(name string) bool { return name == hint || name == hint+".metadata.json" }
	if at := slices.IndexFunc(names, isHinted); at >= 0 && isFromCatalog(names[at]) {
		return t.name + subfolder + names[at], nil
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(versionOf(b), versionOf(a)) })
	newest := names[0]
	for i, name := range names[1:] {
		isRival := isFromCatalog(name) != isFromCatalog(newest) || versionOf(name) == versionOf(newest)
		// A number comes twice after a commit that failed, and after a table was dropped and made again.
		if !isRival && versionOf(name) == versionOf(names[i]) {
			if isRival, err = t.areOfTwoTables(ctx, t.name+subfolder+name, t.name+subfolder+names[i]); err != nil {
				return "", err
			}
		}
		if isRival {
			return "", pgerr.New(pgerr.AmbiguousParameter, `the table at "%s" has several newest metadata files`, t.name).
				Detail("Only its catalog knows whether %s is newer than %s.", newest, name).Hint("Give the metadata file as the location.")
		}
	}
	return t.name + subfolder + newest, nil
}

func versionOf(name string) int {
	version, _ := strconv.Atoi(metadataVersion.FindStringSubmatch(name)[1]) // too great a number is the greatest
	return version
}

func (t *icebergTable) areOfTwoTables(ctx context.Context, files ...string) (bool, error) {
	both, err := inParallel(files, func(file string) (*iceberg.Metadata, error) { return parse(ctx, t.folder, file, iceberg.ParseMetadata) })
	return err == nil && both[0].UUID != both[1].UUID, err
}
