package shrink

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cuspsearch/cusp/wasm/internal/reloop"
)

// The layout of the runtime's function table, from pcHeader, _func and moduledata in package runtime.
const (
	tableMagic = "\xf1\xff\xff\xff\x00\x00\x01\x08"

	headerFunctions   = 8 // how many there are
	headerNames       = 32
	headerUnits       = 40 // where the compilation units are, and after them the names of files
	headerValueTables = 56 // where the tables are that give a value for each instruction
	headerDirectory   = 64 // where the pairs of a function's entry point and the place of its record are

	moduleData = 43 * 8 // the address of the data that records refer to; the end of it all follows

	recordName       = 4
	recordStack      = 16 // this and the next two are places among the value tables; 0 means none
	recordFile       = 20
	recordLine       = 24
	recordValueCount = 28
	recordUnit       = 32 // the first line follows
	recordDataCount  = 43
	recordMore       = 44 // more places among the value tables, and then places in the data
)

// What the collector and the unwinder never read, by its number in internal/abi: preemption points
// (WebAssembly has no preemption), inlined calls, and how to print arguments.
var (
	tracebackValues = []int{0, 2, 3}
	tracebackData   = []int{3, 5, 6}
)

// anonymous replaces a function's name. It has the form of a method's, because the runtime takes
// the name of a method apart when it is called through a nil pointer.
const anonymous = "cusp.(*unknown).function\x00"

func word(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }

// pool is a run of items that records share, each reaching up to the next.
type pool struct {
	data   []byte
	none   uint32       // the place that stands for no item
	needed map[int]bool // by place
}

// visit notes the item that a record's field refers to, and clears the field unless the item is needed.
func (p *pool) visit(field []byte, needed bool) {
	if place := binary.LittleEndian.Uint32(field); place != p.none {
		p.needed[int(place)] = p.needed[int(place)] || needed
	}
	if !needed {
		binary.LittleEndian.PutUint32(field, p.none)
	}
}

func (p *pool) clearUnneeded() {
	places := slices.Sorted(maps.Keys(p.needed))
	for i := 1; i < len(places); i++ {
		if !p.needed[places[i-1]] {
			clear(p.data[places[i-1]:places[i]])
		}
	}
}

// dropTraceback zeroes what only a traceback prints: files, lines, inlined calls, arguments,
// and the names of functions, but for those that the runtime recognizes by name.
func (t *tables) dropTraceback() hole {
	table := t.memory[t.start:]
	names := table[word(table, headerNames):word(table, headerUnits)]
	kept := []byte("\x00" + anonymous)
	values := pool{table[word(table, headerValueTables):], 0, map[int]bool{}}
	items := pool{t.data, ^uint32(0), map[int]bool{}}
	directory := table[word(table, headerDirectory):]
	for i := range word(table, headerFunctions) {
		record := directory[word(directory, 8*i+4):]
		name, place := nameOf(table, record), 1
		if bytes.HasPrefix(name, []byte("runtime.")) || bytes.HasPrefix(name, []byte("reflect.")) {
			place, kept = len(kept), append(append(kept, name...), 0)
		}
		binary.LittleEndian.PutUint32(record[recordName:], uint32(place))
		clear(record[recordUnit : recordUnit+8])

		values.visit(record[recordStack:], true)
		values.visit(record[recordFile:], false)
		values.visit(record[recordLine:], false)
		count := word(record, recordValueCount)
		for n := range count {
			values.visit(record[recordMore+4*n:], !slices.Contains(tracebackValues, n))
		}
		for n := range int(record[recordDataCount]) {
			items.visit(record[recordMore+4*(count+n):], !slices.Contains(tracebackData, n))
		}
	}
	values.clearUnneeded()
	items.clearUnneeded()
	clear(table[word(table, headerNames):word(table, headerValueTables)])
	copy(names, kept)
	return hole{t.start + word(table, headerNames) + len(kept), t.start + word(table, headerValueTables)}
}

// functionNames returns the names in the function table, by place in the code section.
func (t *tables) functionNames(count int) ([]string, error) {
	table := t.memory[t.start:]
	all, directory := make([]string, count), table[word(table, headerDirectory):]
	for i := range word(table, headerFunctions) {
		place := word(directory, 8*i) - reloop.FirstSlot
		if place < 0 || place >= count {
			return nil, errFormat
		}
		all[place] = string(nameOf(table, directory[word(directory, 8*i+4):]))
	}
	return all, nil
}

func nameOf(table, record []byte) []byte {
	name, _, _ := bytes.Cut(table[word(table, headerNames)+word(record, recordName):], []byte{0})
	return name
}

// tables locates what the runtime knows of the functions.
type tables struct {
	memory []byte
	start  int    // of the function table
	module []byte // the runtime's moduledata
	data   []byte // that the table's records refer to
}

func findTables(memory []byte) (*tables, error) {
	if bytes.Count(memory, []byte(tableMagic)) != 1 {
		return nil, errFormat
	}
	start := bytes.Index(memory, []byte(tableMagic))
	table := memory[start:]
	// The runtime's moduledata starts with the addresses of the table and of its names.
	pointers := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(start)), uint64(start+word(table, headerNames)))
	module := bytes.Index(memory, pointers)
	if module < 0 {
		return nil, errFormat
	}
	from, to := word(memory, module+moduleData), word(memory, module+moduleData+8)
	if from < start+word(table, headerDirectory) || to < from || to > len(memory) {
		return nil, errFormat
	}
	return &tables{memory, start, memory[module:], memory[from:to]}, nil
}
