// Package endurance holds the long runs: kills, many clients at once and mutated requests.
//
// Its tests have the build tag "endurance" and drive what `make build` wrote. Their flags default to
// the short forms of `make test-endurance`; each full form has a make target of its own.
package endurance
