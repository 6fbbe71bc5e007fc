// Package javaregex runs regular expressions as java.util.regex does. Go's regexp lacks the lookaround and
// backreferences that analyzer definitions use, and would add some 100 KB to the WebAssembly download.
package javaregex

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxLength bounds a pattern, and with it the cost of each character matched.
const maxLength = 10_000

// Flags names the flags of java.util.regex.Pattern that Azure takes. The first six are in the order of modeLetters.
const Flags = "CASE_INSENSITIVE MULTILINE DOTALL COMMENTS UNIX_LINES UNICODE_CASE LITERAL CANON_EQ"

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	program           []instruction
	names             []string // of each group, from the whole match on
	registers, splits int
	backreferences    bool
}

// Compile compiles a pattern with some of Flags.
func Compile(pattern string, flags []string) (*Pattern, error) {
	if len(pattern) > maxLength {
		return nil, fmt.Errorf("it is longer than %d bytes", maxLength)
	}
	p := parser{Pattern: &Pattern{names: []string{""}}, rest: unquote(pattern)}
	if slices.Contains(flags, "LITERAL") {
		p.rest = quote(pattern)
	}
	for i, flag := range strings.Fields(Flags)[:len(modeLetters)] {
		if slices.Contains(flags, flag) {
			p.mode |= 1 << i
		}
	}
	if p.program = p.alternatives().code; p.rest != "" {
		p.fail("a closing ) has no opening one")
	}
	if p.err != nil {
		return nil, p.err
	}
	p.registers = 2*len(p.names) + p.loops
	for i := range p.program {
		if p.program[i].op == opSplit {
			p.splits++
			p.program[i].memo = int32(p.splits)
		}
	}
	return p.Pattern, nil
}

// Size returns the number of instructions, to which the memory that it takes is proportional.
func (p *Pattern) Size() int { return len(p.program) }

// quote spells every character of text as an escape.
func quote(text string) string {
	var out []byte
	for _, r := range text {
		out = fmt.Appendf(out, `\x{%X}`, r)
	}
	return string(out)
}

// unquote replaces each \Q...\E by escapes.
func unquote(pattern string) string {
	var out strings.Builder
	for pattern != "" {
		if rest, ok := strings.CutPrefix(pattern, `\Q`); ok {
			var quoted string
			quoted, pattern, _ = strings.Cut(rest, `\E`)
			out.WriteString(quote(quoted))
			continue
		}
		n := 1
		if pattern[0] == '\\' {
			n = min(2, len(pattern))
		}
		out.WriteString(pattern[:n])
		pattern = pattern[n:]
	}
	return out.String()
}

// MustCompile compiles one of the engine's own patterns.
func MustCompile(pattern string) *Pattern {
	p, err := Compile(pattern, nil)
	if err != nil {
		panic(err)
	}
	return p
}

// Prefix returns the length of the longest start of text that matches, or 0.
func (p *Pattern) Prefix(text []byte) (longest int) {
	p.machine(text).run(p.program, 0, func(end int) bool {
		longest = max(longest, end)
		return false
	})
	return longest
}

// Groups is the number of capturing groups.
func (p *Pattern) Groups() int { return len(p.names) - 1 }

// Each yields every match as pairs of offsets: the whole match, then each group, -1 if it took no part.
// The slice is reused. Each reports false if it gave up because the pattern backtracks too much on this text.
func (p *Pattern) Each(text []byte, yield func(match []int)) bool {
	m := p.machine(text)
	for at := 0; at <= len(text) && m.steps >= 0; {
		end := m.run(p.program, at, nil)
		if end >= 0 {
			m.registers[0], m.registers[1] = at, end
			yield(m.registers[:2*len(p.names)])
			m.stack = m.stack[:0]
			m.clearRegisters()
			m.forget(end)
		}
		_, size := utf8.DecodeRune(text[at:])
		at = max(end, at+max(size, 1))
	}
	return m.steps >= 0
}

// Template is a replacement, in which $1 and ${name} stand for groups and a backslash quotes the next character.
type Template []templatePart

type templatePart struct {
	text  string
	group int // -1 for text
}

// Template parses a replacement for matches of p.
func (p *Pattern) Template(text string) (Template, error) {
	var t Template
	for text != "" {
		part, n := templatePart{group: -1}, strings.IndexAny(text, `\$`)
		switch {
		case n < 0:
			part.text, n = text, len(text)
		case n > 0:
			part.text = text[:n]
		case len(text) == 1:
			return nil, fmt.Errorf("it ends in '%s', which needs a backslash before it", text)
		case text[0] == '\\':
			part.text, n = text[1:2], 2
		default:
			if part.group, n = p.reference(text); part.group < 0 || part.group > p.Groups() {
				return nil, fmt.Errorf("'%s' names no group of the pattern", text[:n])
			}
		}
		t, text = append(t, part), text[n:]
	}
	return t, nil
}

// reference reads the group that the '$' at the start of text names. It is -1 if there is none.
func (p *Pattern) reference(text string) (group, length int) {
	if end := strings.IndexByte(text, '}'); text[1] == '{' && end > 0 {
		return p.groupNamed(text[2:end]), end + 1
	}
	if !isDigit(text[1]) {
		return -1, 1
	}
	group, length = p.groupNumbered(text[1:])
	return group, length + 1
}

func (p *Pattern) groupNamed(name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(p.names, name)
}

// groupNumbered takes one digit, and then more for as long as they name a group.
func (p *Pattern) groupNumbered(text string) (group, length int) {
	for ; length < len(text) && isDigit(text[length]); length++ {
		longer := group*10 + int(text[length]-'0')
		if length > 0 && longer > p.Groups() {
			break
		}
		group = longer
	}
	return group, length
}

// Append appends the replacement for a match in text. It stops early once dst is longer than limit.
func (t Template) Append(dst, text []byte, match []int, limit int) []byte {
	for _, part := range t {
		switch {
		case len(dst) > limit:
			return dst
		case part.group < 0:
			dst = append(dst, part.text...)
		case match[2*part.group] >= 0:
			dst = append(dst, text[match[2*part.group]:match[2*part.group+1]]...)
		}
	}
	return dst
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
