package copyopt

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// setForFiles applies an option unless it is one of PostgreSQL's own, and reports whether it has.
func (o *Options) setForFiles(option *pg.DefElem, stmt *pg.CopyStmt) bool {
	name := strings.ToUpper(option.Defname)
	switch name {
	case "COMPRESSION":
		choices := []string{"auto", "none", "uncompressed", "gzip", "zstd"}
		if o.Format == tabular.Parquet {
			choices = append(choices, "snappy")
		}
		o.Compression = choice(option, choices...)
		switch o.Compression {
		case "auto":
			o.Compression = ""
		case "uncompressed":
			o.Compression = "none"
		}
		return true
	case "PARTITION_BY":
		o.PartitionBy = parse.Strings(option.Arg.GetList().GetItems())
		if len(o.PartitionBy) == 0 {
			o.PartitionBy = []string{argument(option)}
		}
	case "OVERWRITE":
		o.Overwrite = settings.IsOn(option)
	case "APPEND":
		o.Append = settings.IsOn(option)
	default:
		if o.Format != "" && name != "FORMAT" && name != "FREEZE" {
			panic(pgerr.New(pgerr.FeatureNotSupported, "COPY %s cannot be used with %s", name, o.Format).At(option.Location))
		}
		return false
	}
	if stmt.IsFrom || stmt.Filename == "" {
		panic(pgerr.New(pgerr.InvalidParameterValue, "COPY %s can only be used with COPY TO a folder", name).At(option.Location))
	}
	return true
}

// checkForFiles refuses what contradicts itself, and takes the compression from the file's name if none is given.
func (o *Options) checkForFiles(stmt *pg.CopyStmt, limit *parse.RejectLimit) {
	switch {
	case o.Format != "" && limit != nil:
		panic(pgerr.Unsupported("SEGMENT REJECT LIMIT with %s", o.Format))
	case o.Overwrite && o.Append:
		panic(pgerr.New(pgerr.InvalidParameterValue, "COPY OVERWRITE and APPEND exclude each other"))
	case o.Format == tabular.Parquet:
	case o.Compression == "" && codec.OfName(stmt.Filename) != codec.None:
		o.Compression = string(codec.OfName(stmt.Filename))
	case o.Compression == string(codec.None):
		o.Compression = ""
	}
}
