// Package console tests the console: its HTTP interface and, under the tag browser, its pages in Chromium.
//
// This package is part of the engine's inside and has no stable API.
package console
