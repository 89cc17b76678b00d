// Package regress holds the SQL regression files and the tests of the whole server.
// Only tests import it or the packages below it, so the binary links none of them.
//
// This package is part of the engine's inside and has no stable API.
package regress
