// Package file makes sources and sinks of files and streams. Package format reads and
// writes their bytes; this one says what a plan may ask of them.
//
// A [Dataset] is files whose columns have names, as the table functions read them, and a [Stream] is
// rows in one of COPY's formats, as COPY and external tables read them. All segments share out their
// files and, once none is left, the parts of those that are open. A [Sink] writes one file, or a
// folder of them, and shows none before all are complete.
//
// Nothing here checks a privilege. This package is part of the engine's inside and has no stable API.
package file
