#!/bin/sh
# Usage: scripts/dist.sh FOLDER VERSION OS/ARCH...   Run it through `make dist`, which builds what it packs.
set -eu
mkdir -p "$1"
out=$(cd "$1" && pwd)
version=$2
shift 2
rm -f "$out"/cusp-*.tar.gz "$out"/cusp-*.zip "$out"/cusp-search-*.tgz
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022

for platform in "$@"; do
	os=${platform%/*} arch=${platform#*/}
	name=cusp-$version-$os-$arch
	mkdir -p "$stage/$name/$name"
	GOOS=$os GOARCH=$arch go build -ldflags "$LINK_FLAGS" -o "$stage/$name/$name/" ./server/cmd/cusp
	cp -R LICENSE ./*.md docs "$stage/$name/$name"
	if [ "$os" = windows ]; then
		go run ./scripts/zip "$stage/$name" >"$out/$name.zip"
	else
		# The archive names no user of this machine, and macOS's tar adds no ._ files.
		COPYFILE_DISABLE=1 tar --owner=0 --group=0 --numeric-owner -czf "$out/$name.tar.gz" -C "$stage/$name" "$name"
	fi
done

(cd web && npx tsc -p tsconfig.package.json)
mkdir "$stage/npm"
cp -R LICENSE web/package.json web/dist "$stage/npm"
cp docs/javascript.md "$stage/npm/README.md"
(cd "$stage/npm" && npm pack --silent --pack-destination "$out")

cd "$out"
if command -v sha256sum >/dev/null; then sha256sum -- cusp-*; else shasum -a 256 -- cusp-*; fi >SHA256SUMS
cat SHA256SUMS
