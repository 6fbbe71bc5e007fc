// Package reloop rewrites the code that Go emits for WebAssembly, to make it smaller and faster.
//
// Go compiles every jump, even that of an if statement, to a store of the target's number and a
// branch back to one br_table at the top of the function. That table exists so that a goroutine can
// resume in mid-function, but it makes each branch an indirect one and hides all loops from the
// host's optimizer. This package rebuilds the control flow graph and emits it as nested blocks and
// loops. A table remains only for resuming, behind one test at the top of the function and of each
// loop that makes a call. A function's nil checks and bounds checks come to share their calls of the
// runtime, its frame is addressed by offsets, and the stack pointer travels as an argument.
//
// The input's shape is that of preprocess in Go's cmd/internal/obj/wasm. A function of any other
// shape keeps its jumps.
package reloop

// straighten returns a function's body, as the code section holds it, with direct branches.
func straighten(body []byte, endings map[int]ending) []byte {
	if f, ok := parse(body, endings); ok {
		body = f.emit(f.findLoops())
	}
	return fold(body)
}

// function is a body cut into segments at the targets of its table.
type function struct {
	prefix   []byte // the locals and whatever precedes the table
	table    []int  // by resume counter: a segment. The last entry serves all greater counters
	segments []*segment
}

// segment is a stretch of code that is entered only at its start.
type segment struct {
	pieces []piece
	calls  bool // it ends with a call, after which a goroutine may resume
	bare   bool // it is nothing but such a call, of no arguments
	panics bool // it ends with a call that never returns
	falls  bool // it may run on into the next segment

	resumes      bool // a goroutine may resume here, or a branch may enter the side of a loop here
	successors   []*segment
	predecessors []*segment
	entered      int   // when the depth-first search came to it, from 1; 0 if it is unreachable
	lastBelow    int   // the greatest value of entered among its descendants
	loop         *loop // the innermost that holds it
	targeted     bool  // a branch needs a label for it
}

// piece is code to copy, followed by at most one branch out of the segment.
type piece struct {
	code   []byte
	branch byte // opBr, opBrIf, or 0 for none
	depth  int  // blocks of the segment's own around the branch
	target int  // a segment, or unwind
}

const unwind = -1

// loop is a natural loop, or the function as a whole.
type loop struct {
	header  *segment // nil for the function
	parent  *loop
	entries []edge // from outside it
	items   []item // in an order in which every branch but those to header goes forward
	resumes bool   // a goroutine may resume inside it
}

// item is a segment or an inner loop.
type item struct {
	segment *segment
	loop    *loop
}
