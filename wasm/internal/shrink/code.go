package shrink

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/wasm/internal/reloop"
)

// program returns the module's code.
func (m *module) program(t *tables, isHot func(name string) bool) (*reloop.Program, error) {
	imports := reader{data: m.content(importSection)}
	p := &reloop.Program{Imports: imports.number(), Signatures: m.signatures()}
	types, code := reader{data: m.content(functionSection)}, reader{data: m.content(codeSection)}
	count := code.number()
	if types.number() != count || count > len(code.data) {
		return nil, errFormat
	}
	names, err := t.functionNames(count)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		p.Functions = append(p.Functions, reloop.Function{Name: name, Type: types.number(), Body: code.take(code.number()), Hot: isHot(name)})
	}
	if imports.failed || types.failed || code.failed {
		return nil, errFormat
	}
	return p, nil
}

// rewriteCode has package reloop rewrite the functions, and then sorts them.
func (m *module) rewriteCode(p *reloop.Program) error {
	if err := p.Rewrite(); err != nil {
		return err
	}
	m.replace(typeSection, append(appendNumber(nil, len(p.Signatures)), strings.Join(p.Signatures, "")...))
	return m.writeFunctions(p, likeWithLike(p.Functions))
}

// signatures returns the entries of the type section.
func (m *module) signatures() (all []string) {
	r := reader{data: m.content(typeSection)}
	for count := r.number(); count > 0 && !r.failed; count-- {
		start := r.data
		r.take(1)
		r.take(r.number()) // parameters
		r.take(r.number()) // results
		all = append(all, string(start[:len(start)-len(r.data)]))
	}
	return all
}

// writeFunctions puts the functions in that order, and renumbers all that refers to them.
// Their slots in the table, by which Go's runtime knows them, stay.
func (m *module) writeFunctions(p *reloop.Program, order []int) error {
	numbers := make([]int, p.Imports+len(order))
	for n := range p.Imports {
		numbers[n] = n
	}
	for place, i := range order {
		numbers[p.Imports+i] = p.Imports + place
	}
	types, code, names := appendNumber(nil, len(order)), appendNumber(nil, len(order)), appendNumber(nil, len(order))
	hints, hinted := []byte(nil), 0
	for place, i := range order {
		f := p.Functions[i]
		types = appendNumber(types, f.Type)
		body, hint := f.Finish(numbers)
		if code = appendSized(code, body); f.Hot {
			hints, hinted = append(appendNumber(hints, p.Imports+place), hint...), hinted+1
		}
		names = appendSized(appendNumber(names, p.Imports+place), []byte(f.Name))
	}
	m.replace(functionSection, types)
	m.replace(codeSection, code)
	hints = append(appendNumber(appendSized(nil, []byte("metadata.code.branch_hint")), hinted), hints...)
	m.sections = slices.Insert(m.sections, slices.IndexFunc(m.sections, func(s section) bool { return s.id == codeSection }), section{customSection, hints})
	for i, s := range m.sections {
		if s.id == customSection && bytes.HasPrefix(s.content, []byte(functionNamesHead)) { // in a build for profiling
			m.sections[i].content = appendSized([]byte(functionNamesHead), names)
		}
	}
	if !m.renumberExports(numbers) || !m.renumberTable(numbers) {
		return errFormat
	}
	return nil
}

const functionNamesHead = "\x04name\x01"

func (m *module) renumberExports(numbers []int) bool {
	r := reader{data: m.content(exportSection)}
	count := r.number()
	out := appendNumber(nil, count)
	for ; count > 0 && !r.failed; count-- {
		name, kind, number := r.take(r.number()), r.number(), r.number()
		if number >= len(numbers) {
			return false
		} else if kind == 0 {
			number = numbers[number]
		}
		out = appendNumber(append(appendSized(out, name), byte(kind)), number)
	}
	m.replace(exportSection, out)
	return !r.failed
}

// renumberTable rewrites the one segment that fills the table.
func (m *module) renumberTable(numbers []int) bool {
	section := m.content(elementSection)
	r := reader{data: section}
	segments, mode, op, _, end, count := r.number(), r.number(), r.number(), r.number(), r.number(), r.number()
	out := slices.Clone(section[:len(section)-len(r.data)])
	for ; count > 0 && !r.failed; count-- {
		number := r.number()
		if number >= len(numbers) {
			return false
		}
		out = appendNumber(out, numbers[number])
	}
	m.replace(elementSection, out)
	return !r.failed && segments == 1 && mode == 0 && op == opConst && end == opEnd
}
