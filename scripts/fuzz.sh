#!/bin/sh
# Usage: fuzz.sh TIME JOBS [PATTERN]. Runs each fuzz target whose "folder name" matches PATTERN for TIME, JOBS at once.
set -eu
cd "$(dirname "$0")/.."
logs=build/fuzz

# Usage: fuzz TIME FOLDER NAME
fuzz() {
	if [ "$2" = web/test/playground ]; then
		(cd web && CUSP_FUZZ="$3 $1" node test/run.mjs playground/fuzz)
	else
		# Each new input is minimized, which by default can take up nearly all of the time.
		go test -tags endurance "./$2" -run '^$' -fuzz "^$3\$" -fuzztime "$1" -fuzzminimizetime 10x -parallel 1
	fi
}

if [ "$1" = --one ]; then
	log=$logs/$(echo "$3.$4" | tr / -).log
	if fuzz "$2" "$3" "$4" >"$log" 2>&1; then
		echo "ok   $3 $4: $(grep -o 'execs: [0-9]*' "$log" | tail -n 1 | cut -d ' ' -f 2) inputs in $2"
		exit 0
	fi
	echo "FAIL $3 $4: see $log"
	exit 1
fi

mkdir -p $logs
git grep -oE '(^func |")Fuzz[A-Z][A-Za-z]*' -- '*_test.go' web/test/playground/fuzz.test.ts |
	sed -E 's/\/[^/]*:(func |")/ /' |
	grep -E "${3:-.}" |
	xargs -L 1 -P "$2" scripts/fuzz.sh --one "$1"
