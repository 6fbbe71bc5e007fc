package document

import (
	"math"
	"strconv"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

func (p *parser) vectorField(f *schema.Field) {
	start, want := p.at, f.Vector.Length()
	values, problem := p.vector(p.arrays, want)
	switch {
	case problem != "":
		p.refuse(f, start, "parameters : %s", problem)
	case len(values) == 0:
	case len(values) != want:
		p.refuseWith(f, start, fault.New(400, "InvalidRequestParameter", invalidRequest+"actions : There's a mismatch in vector dimensions. "+
			"The vector field '%s', with dimension of '%d', expects a length of '%d'. However, the provided vector has a length of '%d'.",
			f.Path, f.Vector.Dimensions, want, len(values)))
	default:
		if err := f.Vector.Check(values); err != nil {
			p.refuse(f, start, "parameters : %s", fault.From(err).Message)
			return
		}
		f.Vector.Round(values)
		p.addVector(f, values)
		if f.InCollection() {
			p.nestedVectors++
		}
	}
}

// vector reads a vector that probably has the given length. After a problem it may be anywhere in the value.
func (s *scanner) vector(arrays [][]float64, length int) (values []float32, problem string) {
	switch s.peek() {
	case '{':
		numbers, problem := s.reference(arrays)
		values = make([]float32, len(numbers))
		for i, x := range numbers {
			values[i] = float32(x)
		}
		return values, problem
	case '[':
	default:
		return nil, "A vector must be an array of numbers, but found " + describe(s.skip()) + "."
	}
	for first := true; s.more(first, ']'); first = false {
		if first {
			values = make([]float32, 0, length)
		}
		if !startsNumber(s.peek()) {
			return nil, "A vector must hold only numbers, but its item " + strconv.Itoa(len(values)) + " is " + describe(s.skip()) + "."
		}
		x, end := quickSingle(s.text, s.at)
		if end > 0 {
			s.at = end
		} else {
			wide, _ := strconv.ParseFloat(string(s.number()), 64) // out of range is infinite, which Check refuses
			x = float32(wide)
		}
		values = append(values, x)
	}
	return values, ""
}

// reference reads {"@cusp.array": n}.
func (s *scanner) reference(arrays [][]float64) (numbers []float64, problem string) {
	if !s.more(true, '}') || string(s.name()) != rest.ArrayMember {
		return nil, "An array was expected, but found an object."
	}
	n, err := strconv.Atoi(string(s.skip()))
	if err != nil || n < 0 || n >= len(arrays) || s.more(false, '}') {
		return nil, "'" + rest.ArrayMember + "' must stand alone and give the number of an array that came with the request."
	}
	// Each array is meant to be used about once. A short body must not expand without end.
	if s.referenced += len(arrays[n]); s.referenced > rest.MaxBody {
		return nil, "The arrays that the request refers to hold too many numbers in all."
	}
	return arrays[n], ""
}

var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// quickSingle reads the number at text[i:] if it has no exponent and at most 18 significant digits,
// as nearly all numbers in embeddings do. It gives float32(strconv.ParseFloat(number, 64)) and
// where the number ends, or else an end of 0.
func quickSingle(text []byte, i int) (x float32, end int) {
	const limit = 1e17
	negative := text[i] == '-'
	if negative {
		i++
	}
	var mantissa int64
	start, decimals := i, 0
	for ; i < len(text) && isDigit(text[i]) && mantissa < limit; i++ {
		mantissa = mantissa*10 + int64(text[i]-'0')
	}
	if i == start || i == len(text) || text[start] == '0' && i > start+1 {
		return 0, 0
	}
	if text[i] == '.' {
		start = i + 1
		for i = start; i < len(text) && isDigit(text[i]) && mantissa < limit; i++ {
			mantissa = mantissa*10 + int64(text[i]-'0')
		}
		if decimals = i - start; decimals == 0 || decimals >= len(powersOfTen) {
			return 0, 0
		}
	}
	if i == len(text) || isDigit(text[i]) || text[i]|0x20 == 'e' {
		return 0, 0
	}
	// The quotient is within two steps of the nearest float64. That can change the float32 only if
	// the 29 bits to be rounded away are that close to a tie.
	wide := float64(mantissa) / powersOfTen[decimals]
	const dropped, tie, margin = 1<<29 - 1, 1 << 28, 4
	if math.Float64bits(wide)&dropped-(tie-margin) <= 2*margin {
		return 0, 0
	}
	if negative {
		wide = -wide
	}
	return float32(wide), i
}
