// Package cost prices what package meter counts: a request in Compute Units, an index in bytes,
// and a month in dollars. docs/cost-model.md gives each formula and its basis.
package cost

import (
	_ "embed" // for the data files
	"maps"
	"slices"
	"sync"
	"time"
)

// Basis says how a figure is known.
type Basis string

// The bases.
const (
	Measured   Basis = "measured"   // fitted to published readings of the real service
	Documented Basis = "documented" // stated by Microsoft
	Assumed    Basis = "assumed"    // our own guess, with a range
	Calibrated Basis = "calibrated" // set by the user, or fitted to their readings
)

// Figure is a constant with its range and basis. A profile may give a bare number instead.
type Figure struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Basis Basis   `json:"basis"`
	Note  string  `json:"note,omitzero"` // the unit, and where the figure comes from
}

// Source dates a piece of data and says where it was read.
type Source struct {
	Date   string `json:"date,omitzero"`
	Source string `json:"source,omitzero"`
}

// Region holds the Serverless list prices of one region, in US dollars.
type Region struct {
	CUHour  float64 `json:"cuHour"`
	GBMonth float64 `json:"gbMonth"`
	Source
}

// Meter is a feature that is billed apart from Compute Units.
type Meter struct {
	USD          float64 `json:"usd"`
	Per          float64 `json:"per"` // units that USD buys
	Unit         string  `json:"unit"`
	FreePerMonth float64 `json:"freePerMonth"`
	Source
}

// Tier is a dedicated tier. Capacities are those of one partition.
type Tier struct {
	UnitHour      float64 `json:"unitHour"` // dollars for one replica of one partition
	StorageGB     float64 `json:"storageGB"`
	VectorGB      float64 `json:"vectorGB"`
	MaxPartitions int     `json:"maxPartitions"`
	MaxReplicas   int     `json:"maxReplicas"`
	MaxUnits      int     `json:"maxUnits"`
	Source
}

// Edition holds the limits that changed on one date.
type Edition struct {
	Values Limits `json:"values"`
	Source string `json:"source,omitzero"`
}

// Limits maps the name of a cap or throttle, such as "indexBytes", to its value. The names are
// those in data/prices.json; a tier that lacks one has no such limit.
type Limits map[string]float64

// Model holds every price, limit and coefficient. It is immutable: With returns a changed copy.
// Its JSON form is the profile format, and a profile may hold any part of it.
type Model struct {
	Version      int                           `json:"version"`
	Name         string                        `json:"name"`
	Source                                     // of the fitted coefficients
	Region       string                        `json:"region"`
	LimitsDate   string                        `json:"limitsDate,omitzero"` // pins the limits; otherwise the clock picks them
	Coefficients map[string]Figure             `json:"coefficients"`        // steps for each unit of a Feature
	Sizes        map[string]Figure             `json:"sizes"`               // bytes for each unit of a Part, and what stands in for missing documents
	Billing      map[string]Figure             `json:"billing"`
	Regions      map[string]Region             `json:"regions"`
	Meters       map[string]Meter              `json:"meters"`
	Dedicated    map[string]Tier               `json:"dedicated"`
	Limits       map[string]map[string]Edition `json:"limits"` // by tier, then by the date they took effect

	rates   [FeatureCount]Figure // Coefficients, laid out for Price
	weights [PartCount]Figure    // Sizes, likewise
	doubled Figure               // Billing's doubledShare, which every request reads
	active  time.Duration        // and its activeMinutes
}

var (
	//go:embed data/prices.json
	pricesFile []byte
	//go:embed data/assumed.json
	assumedFile []byte
	//go:embed data/fitted.json
	fittedFile []byte // written by scripts/fit
)

var defaultModel = sync.OnceValue(func() *Model { return builtIn(pricesFile, assumedFile, fittedFile) })

// DefaultModel returns the built-in model.
func DefaultModel() *Model { return defaultModel() }

// PriorModel returns the built-in model before any fit, which is where scripts/fit starts.
func PriorModel() *Model { return builtIn(pricesFile, assumedFile) }

func builtIn(files ...[]byte) *Model {
	m := new(Model)
	for _, file := range files {
		if err := m.read(file); err != nil {
			panic("cost: a built-in data file is broken: " + err.Error())
		}
	}
	m.layOut()
	return m
}

func (m *Model) layOut() {
	m.doubled = m.Billing["doubledShare"]
	m.active = time.Duration(m.Billing["activeMinutes"].Value * float64(time.Minute))
	for f := range FeatureCount {
		m.rates[f] = m.Coefficients[f.String()]
	}
	for p := range PartCount {
		m.weights[p] = m.Sizes[p.String()]
	}
}

// Coefficient returns the steps charged for one unit of a feature.
func (m *Model) Coefficient(f Feature) Figure { return m.rates[f] }

// Prices returns the prices of the model's region.
func (m *Model) Prices() Region { return m.Regions[m.Region] }

// LimitsAt returns the limits of "serverless" or "s3hd" on a day: each edition up to that day,
// laid over the one before. The first edition also covers the days before it.
func (m *Model) LimitsAt(tier string, now time.Time) Limits {
	day := m.LimitsDate
	if day == "" {
		day = now.UTC().Format(time.DateOnly)
	}
	limits := Limits{}
	for i, date := range sortedKeys(m.Limits[tier]) {
		if i == 0 || date <= day {
			maps.Copy(limits, m.Limits[tier][date].Values)
		}
	}
	return limits
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
