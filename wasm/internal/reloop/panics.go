package reloop

import (
	"slices"
	"strings"
)

// ending says how a call of a function ends.
type ending uint8

const (
	returns      ending = iota
	neverReturns        // it only ever unwinds
	outOfBounds         // likewise, for a failed bounds check
)

func endingOf(name string) ending {
	switch name {
	case "runtime.gopanic", "runtime.throw", "runtime.fatal", "runtime.panicdivide", "runtime.panicshift", "runtime.panicwrap",
		"runtime.panicdottypeE", "runtime.panicdottypeI", "runtime.panicnildottype", "runtime.panicrangestate",
		"runtime.panicmakeslicelen", "runtime.panicmakeslicecap", "runtime.panicunsafeslicelen", "runtime.panicunsafeslicenilptr",
		"runtime.panicunsafestringlen", "runtime.panicunsafestringnilptr":
		return neverReturns
	}
	if strings.HasPrefix(name, "runtime.goPanicIndex") || strings.HasPrefix(name, "runtime.goPanicSlice") {
		return outOfBounds
	}
	return returns
}

const (
	// plainCall pushes a return address, calls, reloads the stack pointer and unwinds.
	plainCall = pushAddress + "\x41\x10\x23\x21\x0d"

	// guardedCall is an if around such a call. Go uses it for morestack, first in a function, and then for sigpanic.
	guardedCall = "\x04" + plainCall + "\x0b"

	// Places in plainCall.
	plainCallee = len(pushAddress) + 1
	plainBranch = len(plainCall) - 1
)

// endingAt returns the ending of the call that starts here, if one does.
func (p *parser) endingAt(here int) ending {
	if !p.hasUnwind || !matches(p.code[here:], plainCall) {
		return returns
	}
	return p.endings[p.code[here+plainCallee].operand]
}

// isPanic reports whether a nil check's call of sigpanic starts here.
func (p *parser) isPanic(here int) bool {
	if !p.hasUnwind || !matches(p.code[here:], guardedCall) || p.code[here+1+plainBranch].operand != p.open {
		return false
	}
	p.guardedCalls++
	return p.guardedCalls > 1
}

// lastCall returns the call that starts here as one that nothing follows.
func (p *parser) lastCall(here int) piece {
	return piece{code: append(slices.Clone(p.body[p.code[here].start:p.code[here+plainBranch].start]), opReturn)}
}

// sharedPanic returns the segment that stands for all calls like the one that starts here. Any one return
// address serves. Nothing resumes after these calls, so the same variables are live at each: those of a deferred call.
func (p *parser) sharedPanic(here int) int {
	callee := p.code[here+plainCallee].operand
	if !slices.Contains(p.callees, callee) {
		p.callees = append(p.callees, callee)
		p.panics = append(p.panics, &segment{pieces: []piece{p.lastCall(here)}, panics: true})
	}
	return p.count + slices.Index(p.callees, callee)
}
