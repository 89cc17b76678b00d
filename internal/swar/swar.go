// Package swar searches the eight bytes of a word at once, with no branch that
// depends on them. That pays where matches come at distances that cannot be predicted.
//
// This package is part of the engine's inside and has no stable API.
package swar

// Ones has a one in each byte of a word.
const Ones = 0x0101010101010101

// Matching sets the top bit of each of a word's bytes that is b.
func Matching(word uint64, b byte) uint64 {
	const low7 = 0x7f * Ones
	x := word ^ uint64(b)*Ones
	return ^(x&low7 + low7 | x | low7)
}
