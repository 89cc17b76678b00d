module github.com/gpgo/gpgo

go 1.26
