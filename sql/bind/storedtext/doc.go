// Package storedtext keeps the meaning of the SQL that the catalog stores: views,
// defaults, checks, index keys and function bodies.
//
// Such text is bound again at each use, when its names may mean other things. So
// what each name and literal meant is recorded when the text is stored, and
// replayed afterwards. After
//
//	CREATE VIEW v AS SELECT a FROM t;
//	ALTER TABLE t RENAME TO u;
//
// the view's text still says t, and Names finds u by the recorded OID. A Deparser
// edits the text's tree to say u, for a dump.
//
// This package is part of the engine's inside and has no stable API.
package storedtext
