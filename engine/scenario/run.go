package scenario

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Service is what a scenario runs against: the engine itself, or cusp.wasm in a host.
type Service interface {
	Do(ctx context.Context, req rest.Request) rest.Response
}

// Report is the outcome of a scenario.
type Report struct {
	Name         string       `json:"name"`
	ComputeUnits float64      `json:"computeUnits"` // in CU-hours
	Failures     []string     `json:"failures"`     // empty if the scenario passed
	Steps        []StepReport `json:"steps"`        // those that ran
}

// StepReport is what one step got.
type StepReport struct {
	Title        string  `json:"title"`
	Status       int     `json:"status"`
	ComputeUnits float64 `json:"computeUnits"`
	Digest       string  `json:"digest"` // of the status, headers and body: equal on every host
}

// Clock is the clock of a service that runs scenarios. It stands still, so that answers repeat.
func Clock() time.Time { return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC) }

// RunFresh runs the scenario on an engine of its own, in this process.
func (s *Scenario) RunFresh(ctx context.Context) (Report, error) {
	service, err := engine.New(ctx, engine.Options{Clock: Clock})
	if err != nil {
		return Report{}, err
	}
	return s.Run(ctx, service), nil
}

// Run sends the steps to a service. It goes on after a wrong answer, unless the step is one without
// an expectation, which is there because later ones need it.
func (s *Scenario) Run(ctx context.Context, service Service) Report {
	report := Report{Name: s.Name}
	saved := variables{}
	for i, step := range s.Steps {
		got, err := step.run(ctx, service, saved)
		got.Title = cmp.Or(step.Title, step.Method+" "+step.Path)
		report.Steps = append(report.Steps, got)
		report.ComputeUnits += got.ComputeUnits
		if err != nil {
			report.Failures = append(report.Failures, fmt.Sprintf("step %d, %s: %v", i+1, got.Title, err))
			if step.Expect == nil {
				break
			}
		}
	}
	if err := checkBudget(report.ComputeUnits, s.MaxComputeUnits); err != nil {
		report.Failures = append(report.Failures, "all steps: "+err.Error())
	}
	return report
}

func (s *Step) run(ctx context.Context, service Service, saved variables) (StepReport, error) {
	if s.Repeat != nil {
		saved["repeat"] = s.Repeat.value()
		defer delete(saved, "repeat")
	}
	req, err := s.request(saved)
	if err != nil {
		return StepReport{}, err
	}
	response := service.Do(ctx, req)
	got := StepReport{Status: response.Status, Digest: digest(response)}
	if header, ok := response.Header[rest.ComputeUnitsHeader]; ok {
		if got.ComputeUnits, err = strconv.ParseFloat(header, 64); err != nil {
			return got, fmt.Errorf("%s: %w", rest.ComputeUnitsHeader, err)
		}
	}
	body := answerValue(response.Body)
	if s.Expect != nil {
		err = cmp.Or(s.Expect.check(response, body, saved), checkBudget(got.ComputeUnits, s.Expect.MaxComputeUnits))
	} else if response.Status/100 != 2 {
		err = fmt.Errorf("status: want 2xx, got %d %s", response.Status, show(body))
	}
	// Values are saved even from a wrong answer, so that it does not fail the later steps too.
	for _, name := range sortedKeys(s.Save) {
		if value := resolve(body, s.Save[name]); value != nil {
			saved[name] = value
		} else {
			err = cmp.Or(err, fmt.Errorf("%s: want a value to save, got nothing", s.Save[name]))
		}
	}
	return got, err
}

func (s *Step) request(saved variables) (rest.Request, error) {
	req := rest.Request{Method: s.Method, Header: rest.Header{}}
	body, bodyErr := saved.fill(s.Body)
	if req.Body = body; body == nil {
		req.Body = []byte(s.BodyText)
	} else {
		req.Header["content-type"] = "application/json"
	}
	var err error
	req.Path, err = saved.fillText(s.Path)
	for _, name := range sortedKeys(s.Headers) {
		value, headerErr := saved.fillText(s.Headers[name])
		req.Header[strings.ToLower(name)], err = value, cmp.Or(err, headerErr)
	}
	return req, cmp.Or(err, bodyErr)
}

func (e *Expect) check(response rest.Response, body jsontext.Value, saved variables) error {
	if e.Status != 0 && e.Status != response.Status {
		return fmt.Errorf("status: want %d, got %d %s", e.Status, response.Status, show(body))
	}
	// A refused request costs little and lacks every member, so it would pass a budget or an absence.
	if e.Status == 0 && e.Body == nil && e.MessageContains == "" && response.Status/100 != 2 {
		return fmt.Errorf("status: want 2xx, got %d %s", response.Status, show(body))
	}
	for _, name := range sortedKeys(e.Headers) {
		want, err := saved.fillText(e.Headers[name])
		if got := response.Header[strings.ToLower(name)]; err != nil || got != want {
			return cmp.Or(err, fmt.Errorf("header %s: want %q, got %q", name, want, got))
		}
	}
	want, err := saved.fill(e.Body)
	if err != nil {
		return err
	}
	if want != nil {
		if d := (matcher{e.Unordered}).difference(want, body, ""); d != "" {
			return errors.New(d)
		}
	}
	for _, pointer := range e.Absent {
		if value := resolve(body, pointer); value != nil {
			return fmt.Errorf("%s: want nothing, got %s", pointer, show(value))
		}
	}
	if e.MessageContains != "" {
		if message := resolve(body, "/error/message"); !strings.Contains(decode[string](message), e.MessageContains) {
			return fmt.Errorf("/error/message: want it to contain %q, got %s", e.MessageContains, show(message))
		}
	}
	return nil
}

func checkBudget(spent float64, budget *float64) error {
	// The slack is for the rounding of a sum of decimal fractions.
	if budget != nil && spent > *budget*(1+1e-9) {
		return fmt.Errorf("cost %.6g CU, which is over the budget of %.6g", spent, *budget)
	}
	return nil
}

func digest(response rest.Response) string {
	text := strconv.AppendInt(nil, int64(response.Status), 10)
	for _, name := range sortedKeys(response.Header) {
		text = fmt.Appendf(text, "\n%s: %s", name, response.Header[name])
	}
	hash := fnv.New64a()
	hash.Write(append(text, "\n\n"...))
	hash.Write(response.Body)
	return fmt.Sprintf("%016x", hash.Sum64())
}
