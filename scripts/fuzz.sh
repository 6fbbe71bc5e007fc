#!/bin/sh
# Usage: fuzz.sh TIME JOBS [PATTERN]. Runs each fuzz target whose "package name" matches PATTERN for TIME, JOBS at once.
set -eu
cd "$(dirname "$0")/.."
logs=build/fuzz

# Each new input is minimized, which by default can take up nearly all of the time.
if [ "$1" = --one ]; then
	log=$logs/$(echo "$3.$4" | tr / -).log
	if go test "./$3" -run '^$' -fuzz "^$4\$" -fuzztime "$2" -fuzzminimizetime 10x -parallel 1 >"$log" 2>&1; then
		echo "ok   $3 $4: $(grep -o 'execs: [0-9]*' "$log" | tail -n 1 | cut -d ' ' -f 2) inputs in $2"
		exit 0
	fi
	echo "FAIL $3 $4: see $log"
	exit 1
fi

mkdir -p $logs
git grep -oE '^func Fuzz[A-Z][A-Za-z]*' -- '*_test.go' |
	sed -E 's|/[^/]*:func | |' |
	grep -E "${3:-.}" |
	xargs -L 1 -P "$2" scripts/fuzz.sh --one "$1"
