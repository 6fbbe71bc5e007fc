// Package vector stores the vectors of one field and finds the nearest to a query, by an exact scan
// or through an HNSW graph, with or without quantization. Answers are the same on every host.
package vector

import (
	"math"

	"github.com/cuspsearch/cusp/engine/fault"
)

// Metric says what makes two vectors near.
type Metric uint8

// The metrics of Azure AI Search.
const (
	Cosine Metric = iota
	Euclidean
	DotProduct
	Hamming
)

// Element is the type of a vector's numbers. Whatever the type, they are passed as float32.
type Element uint8

// The element types. PackedBits is Edm.Byte: each number holds eight dimensions.
const (
	Single Element = iota
	Half
	Int16
	SByte
	PackedBits
)

// Quantization is the compression under which vectors are searched.
type Quantization uint8

// The kinds of compression: none, a byte for each dimension, or a bit.
const (
	NoQuantization Quantization = iota
	Scalar
	Binary
)

// Config describes a vector field: its own attributes and those of its profile.
type Config struct {
	Dimensions int // counts bits for PackedBits
	Element    Element
	Metric     Metric

	Exhaustive                  bool // exhaustiveKnn: there is no graph
	M, EfConstruction, EfSearch int  // zero means Azure's default

	Quantization     Quantization
	Truncation       int // the leading dimensions that are quantized; 0 means all
	Rescore          bool
	DiscardOriginals bool
	Oversampling     float64 // for queries that give none; zero means Azure's default
}

// Azure's defaults.
const (
	DefaultM              = 4
	DefaultEfConstruction = 400
	DefaultEfSearch       = 500
	DefaultOversampling   = 4
)

// Length returns how many numbers a vector's JSON array holds.
func (c Config) Length() int {
	if c.Element == PackedBits {
		return (c.Dimensions + 7) / 8
	}
	return c.Dimensions
}

// FullBytes returns the size at which Azure keeps one vector as it was given.
func (c Config) FullBytes() int {
	switch c.Element {
	case Single:
		return 4 * c.Length()
	case Half, Int16:
		return 2 * c.Length()
	default:
		return c.Length()
	}
}

// CodeBytes returns the size of one vector in the form that Azure searches.
func (c Config) CodeBytes() int {
	switch c.Quantization {
	case Scalar:
		return c.codedDimensions()
	case Binary:
		return (c.codedDimensions() + 7) / 8
	default:
		return c.FullBytes()
	}
}

func (c Config) codedDimensions() int {
	if c.Truncation > 0 {
		return min(c.Truncation, c.Length())
	}
	return c.Length()
}

// limits returns the type's name and range, and whether it holds only whole numbers.
func (e Element) limits() (name string, low, high float32, whole bool) {
	switch e {
	case Half:
		const largest = 65520 - 1.0/256 // the last float32 that rounds to a finite half
		return "Edm.Half", -largest, largest, false
	case Int16:
		return "Edm.Int16", math.MinInt16, math.MaxInt16, true
	case SByte:
		return "Edm.SByte", math.MinInt8, math.MaxInt8, true
	case PackedBits:
		return "Edm.Byte", 0, math.MaxUint8, true
	default:
		return "Edm.Single", -math.MaxFloat32, math.MaxFloat32, false
	}
}

// Check refuses a vector of the wrong length, or with a number that the element type cannot hold.
// The message does not name the field.
func (c Config) Check(v []float32) error {
	if len(v) != c.Length() {
		return fault.Invalid("The vector must have a length of %d, but the provided vector has a length of %d.", c.Length(), len(v))
	}
	name, low, high, whole := c.Element.limits()
	if !whole && largest(v) <= high {
		return nil
	}
	for i, x := range v {
		if inRange := x >= low && x <= high; !inRange || whole && x != float32(int32(x)) {
			return fault.Invalid("The value %v at position %d of the vector is not a finite number of type '%s'.", x, i, name)
		}
	}
	return nil
}

// Round replaces each number of a checked vector with the nearest that the element type holds.
func (c Config) Round(v []float32) {
	if c.Element != Half {
		return
	}
	for i, x := range v {
		v[i] = RoundHalf(x)
	}
}

// RoundHalf returns the nearest half-precision number, which has 11 significant bits and none below 2**-24.
func RoundHalf(x float32) float32 {
	const bias, fraction = 1023, 52 // of a float64
	exponent := int(math.Float32bits(x)>>23&0xff) - 127
	step := math.Float64frombits(uint64(max(exponent-10, -24)+bias) << fraction)
	return float32(math.RoundToEven(float64(x)/step) * step)
}
