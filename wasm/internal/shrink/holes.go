package shrink

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cuspsearch/cusp/wasm/internal/reloop"
)

// A hole is a range of addresses in the module's data that nothing needs.
type hole struct{ start, end int }

const (
	pageSize = 64 << 10

	moduleBuckets = 19 * 8 // the address of findfunctab, in moduledata

	// A bucket is the number of a function, and what to add to it in each sixteenth of the bucket's code addresses.
	bucketSize  = 4 + bucketParts
	bucketParts = 16

	// How runtime.findfunc finds a bucket and a part in it: x>>12 and x&0xfff>>8. A function spans 1<<16 addresses,
	// so that takes 16 buckets a function. With x>>20 and x&0xfffff>>16 it takes one part.
	smallBucket, smallPart = "\x42\x0c\x88", "\x42\xff\x1f\x83\x42\x08\x88"
	largeBucket, largePart = "\x42\x14\x88", "\x42\xff\xff\x3f\x83\x42\x10\x88"
)

// widenBuckets shrinks the table by which the runtime finds a function from 2.6 MB to 10 KB.
func widenBuckets(functions []reloop.Function, t *tables) (hole, error) {
	f := named(functions, "runtime.findfunc")
	start := word(t.module, moduleBuckets)
	end := start + (len(functions)-1)*bucketParts*bucketSize
	if f == nil || bytes.Count(f.Body, []byte(smallBucket)) != 1 || bytes.Count(f.Body, []byte(smallPart)) != 1 ||
		end+bucketSize > len(t.memory) || word(t.memory, end) != len(functions)-1 {
		return hole{}, errFormat
	}
	f.Body = bytes.Replace(bytes.Replace(f.Body, []byte(smallBucket), []byte(largeBucket), 1), []byte(smallPart), []byte(largePart), 1)
	clear(t.memory[start:end])
	for first := 0; first < len(functions); first, start = first+bucketParts, start+bucketSize {
		binary.LittleEndian.PutUint32(t.memory[start:], uint32(first))
		for part := range bucketParts {
			t.memory[start+4+part] = byte(part)
		}
	}
	return hole{start, end}, nil
}

func named(functions []reloop.Function, name string) *reloop.Function {
	if i := slices.IndexFunc(functions, func(f reloop.Function) bool { return f.Name == name }); i >= 0 {
		return &functions[i]
	}
	return nil
}

// freeHoles returns the memory with the holes, which are zeroed and in ascending order, on the list from which
// the runtime takes pages before it grows the memory. A block on it starts with the next one's address and its own size.
func freeHoles(functions []reloop.Function, memory []byte, holes ...hole) ([]byte, error) {
	f := named(functions, "runtime.memAllocNoGrow")
	if f == nil {
		return nil, errFormat
	}
	// That function starts by loading memFreelist, and is seen to store it too.
	link, load, ok := reloop.FirstAddress(f.Body)
	if !ok || link < len(memory)-pageSize || bytes.Count(f.Body, load) != 2 {
		return nil, errFormat
	}
	memory = append(memory, make([]byte, max(0, link+8-len(memory)))...)
	for _, h := range holes {
		if start, end := roundUp(h.start), h.end/pageSize*pageSize; start < end {
			binary.LittleEndian.PutUint64(memory[link:], uint64(start))
			binary.LittleEndian.PutUint64(memory[start+8:], uint64(end-start))
			link = start
		}
	}
	return memory, nil
}

func roundUp(address int) int { return (address + pageSize - 1) / pageSize * pageSize }

// trimMemory takes back the megabyte that the linker adds for the runtime's first allocations, which now fit in the holes.
func (m *module) trimMemory() error {
	const spare = 1 << 20 / pageSize
	r := reader{data: m.content(memorySection)}
	count, limits, pages := r.number(), r.number(), r.number()
	if r.failed || count != 1 || limits != 0 || pages <= spare {
		return errFormat
	}
	m.replace(memorySection, appendNumber([]byte{1, 0}, pages-spare+1)) // the linker rounded down
	return nil
}
