#!/bin/sh
# Usage: dist.sh BINARY DIR, from the project's root.
# Writes DIR/gpgo-VERSION-OS-ARCH.tar.gz, then unpacks it elsewhere and runs the tour from it.
set -eu

version=$("$1" version | cut -d ' ' -f 2 | tr -d '()')
name=gpgo-$version-$(go env GOOS)-$(go env GOARCH)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$2" "$scratch/packed/$name"
cp -R "$1" ./*.md docs examples "$scratch/packed/$name"
cmd/gpgo/notices.sh >"$scratch/packed/$name/NOTICES"
echo "$version" >"$scratch/packed/$name/VERSION"
tar -C "$scratch/packed" -czf "$2/$name.tar.gz" "$name"

tar -C "$scratch" -xzf "$2/$name.tar.gz"
(cd "$scratch/$name" && ./gpgo sql --data tour-data -f examples/tour.sql >/dev/null && ./gpgo check --data tour-data >/dev/null)
echo "$2/$name.tar.gz runs the tour"
