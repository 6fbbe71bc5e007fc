package flat

const (
	lengthBits = 16
	offsetBits = 18

	firstChunk = 1 << 10
	fullChunk  = 1 << offsetBits

	// wholeChunk is the length in the Span of a string that has a chunk to itself.
	wholeChunk = 1<<lengthBits - 1
)

// Arena keeps byte strings in chunks that never move. The zero value is empty.
type Arena struct {
	chunks [][]byte
	open   int // the chunk that takes the next small string
}

// Span is the place of one string in an Arena: its chunk, offset and length, in the low 56 bits.
type Span uint64

// Add copies b into the arena.
func (a *Arena) Add(b []byte) Span {
	if len(a.chunks) == 0 {
		a.chunks = append(a.chunks, make([]byte, 0, firstChunk))
	}
	if len(b) > fullChunk/8 { // so that the open chunk is never abandoned half empty
		a.chunks = append(a.chunks, append(make([]byte, 0, len(b)), b...))
		return spanOf(len(a.chunks)-1, 0, wholeChunk)
	}
	if open := a.chunks[a.open]; len(b) >= cap(open)-len(open) {
		a.open = len(a.chunks)
		a.chunks = append(a.chunks, make([]byte, 0, min(2*max(cap(open), len(b)), fullChunk)))
	}
	offset := len(a.chunks[a.open])
	a.chunks[a.open] = append(a.chunks[a.open], b...)
	return spanOf(a.open, offset, len(b))
}

func spanOf(chunk, offset, length int) Span {
	return (Span(chunk)<<offsetBits|Span(offset))<<lengthBits | Span(length)
}

// Bytes returns a string that Add stored. It is read-only and stays valid for good.
func (a *Arena) Bytes(s Span) []byte {
	chunk, length := a.chunks[s>>(offsetBits+lengthBits)], s&wholeChunk
	if length == wholeChunk {
		return chunk
	}
	return chunk[s>>lengthBits&(fullChunk-1):][:length:length]
}
