// Package automaton matches terms against prefixes, wildcards, Lucene's regular expressions and
// misspellings, and finds the matches in a sorted dictionary without reading all of it.
package automaton

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

// Limits on a pattern. The first two are Azure's and Lucene's.
const (
	MaxLength = 1000  // code points in a prefix, wildcard or regular expression
	MaxStates = 10000 // states of the deterministic automaton
	MaxDepth  = 100   // nested groups in a regular expression
	MaxEffort = 1 << 20
	MaxEdits  = 2

	// MaxTotalEffort bounds the work on the patterns of a request's search text, or of its facets.
	MaxTotalEffort = 2 * MaxEffort
)

// Errors for a pattern that is past a limit.
var (
	ErrTooLong    = fmt.Errorf("the pattern is longer than %d characters", MaxLength)
	ErrTooComplex = errors.New("the pattern is too complex")
)

// Pattern is a set of terms. It is immutable, and so safe for concurrent use.
type Pattern struct {
	source  string
	literal string
	dfa     *dfa         // for a wildcard or a regular expression
	near    *levenshtein // for a fuzzy term; with neither, the pattern is the prefix literal
}

// state is a place in either kind of automaton.
type state uint64

// dead is the state from which nothing matches.
const dead state = 0

// Prefix matches the terms that start with text.
func Prefix(text string) (*Pattern, error) {
	if tooLong(text) {
		return nil, ErrTooLong
	}
	return &Pattern{source: text + "*", literal: text}, nil
}

// Wildcard matches text, in which * is any run of characters, ? is one character, and \ escapes the next.
func Wildcard(text string) (*Pattern, error) {
	if tooLong(text) {
		return nil, ErrTooLong
	}
	b := newBuilder()
	var parts []expr
	for runes, i := []rune(text), 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '*':
			parts = append(parts, b.anyString())
		case r == '?':
			parts = append(parts, b.anyChar())
		case r == '\\' && i+1 < len(runes):
			i++
			parts = append(parts, b.char(runes[i]))
		default:
			parts = append(parts, b.char(r))
		}
	}
	return compile(b, b.sequence(parts), text)
}

// Regex matches the terms that, as a whole, fit text in the dialect of Lucene 6's RegExp class with
// every optional operator on. A fault in the syntax is a *SyntaxError.
func Regex(text string) (*Pattern, error) {
	if tooLong(text) {
		return nil, ErrTooLong
	}
	b := newBuilder()
	root, err := parseRegex(b, text)
	if err != nil {
		return nil, err
	}
	return compile(b, root, "/"+text+"/")
}

// Fuzzy matches the terms within edits (at most MaxEdits) of text. An edit inserts, deletes or replaces
// a code point, or swaps two neighbors.
func Fuzzy(text string, edits int) *Pattern {
	edits = max(0, min(edits, MaxEdits))
	return &Pattern{source: text + "~" + string(rune('0'+edits)), near: newLevenshtein(text, edits)}
}

func tooLong(text string) bool {
	return len(text) > MaxLength && utf8.RuneCountInString(text) > MaxLength
}

func compile(b *builder, root expr, source string) (*Pattern, error) {
	d, err := determinize(b, root)
	if err != nil {
		return nil, err
	}
	return &Pattern{source: source, literal: d.literal(), dfa: d}, nil
}

// String returns the pattern as the full query syntax spells it.
func (p *Pattern) String() string { return p.source }

// Literal returns the prefix that every match has.
func (p *Pattern) Literal() string { return p.literal }

// isPrefix reports whether the pattern came from Prefix, so that Literal says everything about it.
func (p *Pattern) isPrefix() bool { return p.dfa == nil && p.near == nil }

// Effort returns the steps that building the pattern took, at most MaxEffort, so that a caller can
// bound the total for many patterns.
func (p *Pattern) Effort() int {
	if p.dfa == nil {
		return 0
	}
	return p.dfa.effort
}

// Match reports whether term is in the set.
func (p *Pattern) Match(term []byte) bool {
	if p.isPrefix() {
		return hasPrefix(term, p.literal)
	}
	return p.distance(term) >= 0
}

// distance returns the edits that term needs, or -1 if it does not match.
func (p *Pattern) distance(term []byte) int {
	s := p.start()
	for len(term) > 0 && s != dead {
		r, size := utf8.DecodeRune(term)
		s, term = p.step(s, r), term[size:]
	}
	if s == dead {
		return -1
	}
	return p.edits(s)
}

func hasPrefix(term []byte, prefix string) bool {
	return len(term) >= len(prefix) && string(term[:len(prefix)]) == prefix
}

func (p *Pattern) start() state {
	if p.near != nil {
		return p.near.start()
	}
	return p.dfa.start
}

func (p *Pattern) step(s state, r rune) state {
	if p.near != nil {
		return p.near.step(s, r)
	}
	return p.dfa.step(s, r)
}

// edits returns the distance of a term that ends in s, or -1 if it does not match.
func (p *Pattern) edits(s state) int {
	switch {
	case p.near != nil:
		return p.near.distance(s)
	case p.dfa.accepts[s]:
		return 0
	}
	return -1
}

// after returns the least code point above r that may lead on from s, or -1. Reading r itself leads nowhere.
func (p *Pattern) after(s state, r rune) rune {
	if p.near != nil {
		return p.near.after(s, r)
	}
	return p.dfa.after(s, r)
}
