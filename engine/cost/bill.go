package cost

import (
	"math"
	"time"
)

// HoursPerMonth is the month of Azure's price list.
const HoursPerMonth = 730

const minutesPerMonth = HoursPerMonth * 60

// Footprint is what an index holds, as far as the bill is concerned.
type Footprint struct {
	Storage     Range `json:"storage"` // bytes
	VectorIndex Range `json:"vectorIndex"`
}

// Footprint returns the billed part of a size.
func (s Size) Footprint() Footprint { return Footprint{s.Storage, s.VectorIndex} }

// Active is the charge for keeping an index active, in CU.
type Active struct {
	CU     Range  `json:"cu"` // the larger of the two below
	Disk   Range  `json:"disk"`
	Memory Range  `json:"memory"`
	SetBy  string `json:"setBy"` // "disk" or "vector memory"
	Basis  Basis  `json:"basis"`
}

// Active applies the larger-of rule: disk and vector memory are each converted to CU, and not added.
func (m *Model) Active(f Footprint) Active {
	a := Active{
		Disk:   m.gigabytes(f.Storage).per(m.Billing["activeDiskGBPerCU"]),
		Memory: m.gigabytes(f.VectorIndex).per(m.Billing["activeVectorGBPerCU"]),
		SetBy:  "disk", Basis: m.Billing["activeDiskGBPerCU"].Basis,
	}
	if a.CU = larger(a.Disk, a.Memory); a.Memory.Expected > a.Disk.Expected {
		a.SetBy, a.Basis = "vector memory", m.Billing["activeVectorGBPerCU"].Basis
	}
	return a
}

func (m *Model) gigabytes(bytes Range) Range { return bytes.per(m.Billing["bytesPerGB"]) }

// window is how long an index stays active after a query or write.
func (m *Model) window() time.Duration { return m.active }

// BilledSteps returns the steps that a request adds to its minute. The high reading allows for
// the requests that Azure charges twice over.
func (m *Model) BilledSteps(c Charge) Range {
	return Range{
		float64(wholeSteps(c.Low) * (1 + m.doubled.Low)),
		float64(wholeSteps(c.Steps) * (1 + m.doubled.Value)),
		float64(wholeSteps(c.High) * (1 + m.doubled.High)),
	}
}

// Compute is billed usage in CU-minutes, by cause.
type Compute struct {
	Requests Range `json:"requests"`
	Active   Range `json:"active"`
	Rounding Range `json:"rounding"`
}

// Total returns all that is billed.
func (c Compute) Total() Range { return c.Requests.Plus(c.Active).Plus(c.Rounding) }

func (c *Compute) add(o Compute) {
	c.Requests, c.Active, c.Rounding = c.Requests.Plus(o.Requests), c.Active.Plus(o.Active), c.Rounding.Plus(o.Rounding)
}

// billMinute bills one minute of a whole service from its requests' steps and its active indexes' CU.
// Azure does not say how the two combine. The expected and high readings add them and round the sum.
// The low reading rounds the requests alone, and takes the active charge as a floor under them.
func billMinute(steps, active *Range, quantum float64) Range {
	low := roundUp(steps.Low/1000, quantum)
	if active.Low > low {
		low = active.Low
	}
	return Range{low, roundUp(steps.Expected/1000+active.Expected, quantum), roundUp(steps.High/1000+active.High, quantum)}
}

func roundUp(cu, quantum float64) float64 {
	// The tolerance keeps a sum that is a multiple but for float error from taking another step.
	return float64(math.Ceil(float64(cu/quantum*(1-1e-12))) * quantum)
}

// explainMinute splits what billMinute returned by cause.
func explainMinute(steps, active, billed Range, quantum float64) Compute {
	requests := Range{steps.Low / 1000, steps.Expected / 1000, steps.High / 1000}
	rounded := roundUp(requests.Low, quantum)
	return Compute{
		Requests: requests,
		Active:   Range{billed.Low - rounded, active.Expected, active.High},
		Rounding: larger(Range{}, Range{
			rounded - requests.Low, billed.Expected - requests.Expected - active.Expected, billed.High - requests.High - active.High,
		}),
	}
}

// Usage is what a period used of everything that has a price.
type Usage struct {
	Requests      float64            `json:"requests"`
	BilledMinutes float64            `json:"billedMinutes"`
	Compute       Compute            `json:"cuMinutes"`
	GBMonths      Range              `json:"gbMonths"`
	Meters        map[string]float64 `json:"meters,omitempty"` // units of the meters that are billed apart
}

// Driver is one cause of a bill.
type Driver struct {
	Cause string  `json:"cause"`
	USD   Range   `json:"usd"`
	Share float64 `json:"share"` // of the expected total
}

// Bill is usage in dollars.
type Bill struct {
	USD     Range    `json:"usd"`
	CUHours Range    `json:"cuHours"`
	Drivers []Driver `json:"drivers"` // they add up to USD under each reading
	Usage   Usage    `json:"usage"`
}

// The causes of a bill, besides the names of the separate meters.
const (
	CauseRequests = "requests"
	CauseActive   = "active index"
	CauseRounding = "rounding of active minutes"
	CauseStorage  = "storage"
)

// Bill prices the usage of one month, or of a part of one: the separate meters' free units are a whole month's.
func (m *Model) Bill(u Usage) Bill {
	prices := m.Prices()
	perMinute := prices.CUHour / 60
	b := Bill{Usage: u, CUHours: u.Compute.Total().Times(1.0 / 60), Drivers: []Driver{
		{Cause: CauseRequests, USD: u.Compute.Requests.Times(perMinute)},
		{Cause: CauseActive, USD: u.Compute.Active.Times(perMinute)},
		{Cause: CauseRounding, USD: u.Compute.Rounding.Times(perMinute)},
		{Cause: CauseStorage, USD: u.GBMonths.Times(prices.GBMonth)},
	}}
	for _, name := range sortedKeys(u.Meters) {
		b.Drivers = append(b.Drivers, Driver{Cause: name, USD: exactly(m.meterUSD(name, u.Meters[name]))})
	}
	for _, d := range b.Drivers {
		b.USD = b.USD.Plus(d.USD)
	}
	for i := range b.Drivers {
		if b.USD.Expected > 0 {
			b.Drivers[i].Share = b.Drivers[i].USD.Expected / b.USD.Expected
		}
	}
	return b
}

// The meters that are billed apart from Compute Units.
const (
	SemanticRanker         = "semanticRanker"
	AgenticRetrieval       = "agenticRetrieval"
	AgenticRetrievalMedium = "agenticRetrievalMedium"
	ImageExtraction        = "imageExtraction"
	Skills                 = "skills"
)

func (m *Model) meterUSD(name string, units float64) float64 {
	p, ok := m.Meters[name]
	if !ok {
		return 0
	}
	return float64(max(0, units-p.FreePerMonth)*p.USD) / p.Per
}
