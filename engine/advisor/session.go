package advisor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// session is the state of one piece of advice: the index as it is, and what has been learnt of it.
type session struct {
	Input
	ctx     context.Context
	service *api.Service
	held    index.Held // unset for tips, which make no trial index
	brief   bool       // the month is not priced

	def     *schema.Index
	census  meter.Census // of the sample
	base    *trial
	before  Figures
	vectors []*vectorField

	requests []*request
	logged   []priced // requests that cannot be run, whose rates have their charges
	span     []int64  // the first and last time in the workload, if it has any
	drawn    bool     // there is no workload, so the requests were drawn from the documents
	doubt    string   // why the workload may not show every use of the index
	used     uses     // by all requests, and by the definition itself

	frontiers   []Frontier
	assumptions []string

	stage         string
	weight, ticks int   // of the stage under way
	begun, stages int   // the weights of the earlier stages, and of all
	err           error // a cancellation, after which every loop ends early
}

func newSession(ctx context.Context, service *api.Service, in Input) (*session, error) {
	if !(in.RecallFloor >= 0 && in.RecallFloor <= 1) {
		return nil, fault.Invalid("The recall floor must be from 0 to 1, not %v.", in.RecallFloor)
	}
	if in.Dimensions < 0 || in.Dimensions == 1 {
		return nil, fault.Invalid("The dimensions to try must be 2 or more, not %d.", in.Dimensions)
	}
	if _, err := chooseRules(in.Confirm); err != nil {
		return nil, err
	}
	in.RecallFloor, in.Model = cmp.Or(in.RecallFloor, DefaultRecallFloor), cmp.Or(in.Model, service.Model())
	return &session{Input: in, ctx: ctx, service: service, stages: 1}, nil
}

// open measures the index as it is.
func (s *session) open() (err error) {
	s.begin("workload")
	r := s.Sample.Read()
	s.def, s.census = r.Definition(), r.Census()
	for _, f := range s.def.ByID {
		if f.Vector != nil && !s.brief {
			s.vectors = append(s.vectors, newVectorField(s, r, f))
		}
	}
	r.Close()
	if s.drawn = len(s.Workload) == 0; s.drawn {
		s.drawWorkload()
	}
	if s.base, err = s.newTrial(s.Sample, s.DocCount); err != nil {
		return err
	}
	if err := s.readWorkload(); err != nil {
		return err
	}
	s.before, err = s.figures(s.base.size, s.current())
	return cmp.Or(s.err, err)
}

// begin starts the next stage of the progress reports.
func (s *session) begin(stage string) {
	s.begun += s.weight
	s.stage, s.weight, s.ticks = stage, s.weightOf(stage), 0
	s.tick()
}

// weightOf returns a stage's share of the progress. The optimizer takes longer than all other rules together.
func (s *session) weightOf(stage string) int {
	const optimizer = 80
	if stage == optimizerRule && slices.ContainsFunc(s.Sample.Definition().ByID, func(f *schema.Field) bool { return f.Vector != nil }) {
		return optimizer
	}
	return 1
}

// tick reports progress and says whether to go on. No Reader may be open.
func (s *session) tick() bool {
	// A stage's length is unknown, so its share fills ever more slowly.
	const share, halfway = 100, 200
	s.ticks++
	switch {
	case s.err != nil:
	case s.Report != nil:
		s.err = s.Report(s.stage, share*s.begun+1+(share*s.weight-2)*s.ticks/(s.ticks+halfway*min(s.weight, 5)), share*s.stages)
	default:
		s.err = rest.Canceled(s.ctx)
	}
	return s.err == nil
}

// assume notes what the figures rest on, once.
func (s *session) assume(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.assumptions, note) {
		s.assumptions = append(s.assumptions, note)
	}
}

func (s *session) allAssumptions() []string {
	return append(slices.Clip(s.base.pricer.Assumptions()), s.assumptions...)
}

// spread returns up to n of the items, evenly spaced and in order.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	chosen := make([]T, n)
	for i := range chosen {
		chosen[i] = items[int64(i)*int64(len(items))/int64(n)]
	}
	return chosen
}
