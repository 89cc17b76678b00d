#!/bin/sh
# Usage: notices.sh, from the project's root.
# Prints the licences of all that the binary holds, and fails if a module has none.
set -eu

heading() { printf '\n======== %s\n\n' "$1"; }

echo "gpgo includes the following software."
heading "The Go runtime and standard library"
cat "$(go env GOROOT)/LICENSE"

modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/gpgo)
echo "$modules" | sort -u | while read -r module dir; do
	files=$(cd "$dir" && find . -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' ! -path '*/testdata/*' | sort)
	if [ -z "$files" ]; then
		echo "$module has no licence file" >&2
		exit 1
	fi
	echo "$files" | while read -r file; do
		heading "$module${file#.}"
		cat "$dir/$file"
	done
done

heading "The console's libraries"
cat console/bundle/assets/licences.txt
