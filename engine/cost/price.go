package cost

import (
	"encoding/json/v2"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/cuspsearch/cusp/engine/meter"
)

// StepsPerCUHour converts Azure's smallest charge, a thousandth of a CU held for a minute, to the
// CU-hours of the response header.
const StepsPerCUHour = 60000

// Charge is the price of one request, in steps and unrounded.
type Charge struct {
	Steps float64
	Low   float64 // with every coefficient at the bottom of its range
	High  float64
}

// Price returns what Azure would charge for the work. It does not allocate.
func (m *Model) Price(w *meter.Work) (c Charge) {
	x := FeaturesOf(w)
	for f := range x {
		if x[f] != 0 {
			c.add(x[f], &m.rates[f])
		}
	}
	return c
}

func (c *Charge) add(amount float64, rate *Figure) {
	c.Steps += float64(amount * rate.Value)
	c.Low += float64(amount * rate.Low)
	c.High += float64(amount * rate.High)
}

// CUHours returns the unrounded charge in the header's unit.
func (c Charge) CUHours() float64 { return c.Steps / StepsPerCUHour }

// Billed returns the whole steps that the header reports and the ledger adds up.
func (c Charge) Billed() float64 { return wholeSteps(c.Steps) }

// wholeSteps rounds to the nearest step, but no work is free.
func wholeSteps(steps float64) float64 {
	if steps == 0 {
		return 0
	}
	return max(1, math.Round(steps))
}

// Header spells the billed charge as Azure does: CU-hours to nine decimals, with an exponent
// below 0.0001, as in 5E-05 and 0.000366667.
func (c Charge) Header() string {
	steps := c.Billed()
	if steps >= 0 && steps < float64(len(commonHeaders)) {
		known := &commonHeaders[int(steps)]
		if known.Load() == nil {
			known.Store(new(spellSteps(steps)))
		}
		return *known.Load()
	}
	return spellSteps(steps)
}

// commonHeaders holds the spellings of small charges, by their steps.
var commonHeaders [256]atomic.Pointer[string]

func spellSteps(steps float64) string {
	return strconv.FormatFloat(math.Round(steps*1e9/StepsPerCUHour)/1e9, 'G', -1, 64)
}

// USDPerThousand returns the price of 1,000 requests of so many steps, before a minute's rounding.
func (m *Model) USDPerThousand(steps float64) float64 {
	return steps * 1000 / StepsPerCUHour * m.Prices().CUHour
}

// Cause is one line of a request's breakdown.
type Cause struct {
	Cause string  `json:"cause"`
	Steps float64 `json:"steps"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Basis Basis   `json:"basis"` // of the coefficient that contributes most
}

// Causes splits the price of the work by cause, in the order in which a request does the work.
func (m *Model) Causes(w *meter.Work) []Cause {
	x := FeaturesOf(w)
	return groupCauses(x[:], m.rates[:], features[:])
}

// label gives an amount its key in a profile and the cause it is shown under.
type label struct{ key, cause string }

// groupCauses prices the amounts and sums the neighbours that share a cause.
func groupCauses(x []float64, rates []Figure, labels []label) []Cause {
	causes := make([]Cause, 0, 8)
	largest := 0.0
	for f, amount := range x {
		var part Charge
		part.add(amount, &rates[f])
		if part.High == 0 {
			continue
		}
		if len(causes) == 0 || causes[len(causes)-1].Cause != labels[f].cause {
			causes = append(causes, Cause{Cause: labels[f].cause})
			largest = -1
		}
		c := &causes[len(causes)-1]
		c.Steps, c.Low, c.High = c.Steps+part.Steps, c.Low+part.Low, c.High+part.High
		if part.Steps > largest {
			largest, c.Basis = part.Steps, rates[f].Basis
		}
	}
	return causes
}

// Detail is the content of the x-cusp-meter response header.
type Detail struct {
	Steps          float64     `json:"steps"` // unrounded, as are all the figures here
	Low            float64     `json:"low"`
	High           float64     `json:"high"`
	ComputeUnits   float64     `json:"computeUnits"` // CU-hours
	USDPerThousand float64     `json:"usdPerThousand"`
	Causes         []Cause     `json:"causes"`
	Work           *meter.Work `json:"work"`
	Apart          []Apart     `json:"apart,omitempty"`
}

// Detail prices the work and explains the price.
func (m *Model) Detail(w *meter.Work) Detail {
	c := m.Price(w)
	return Detail{c.Steps, c.Low, c.High, c.CUHours(), m.USDPerThousand(c.Steps), m.Causes(w), w, m.Apart(w)}
}

// DetailHeader returns the Detail of the work as JSON that is safe in a header.
func (m *Model) DetailHeader(w *meter.Work) string {
	// The index's name is the only text that comes from a request, and the caller knows it.
	anonymous := *w
	anonymous.Index = ""
	text, _ := json.Marshal(m.Detail(&anonymous)) // finite numbers and ASCII constants cannot fail
	return string(text)
}
