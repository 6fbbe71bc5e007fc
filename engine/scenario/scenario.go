// Package scenario runs lists of requests against a service and checks the answers and their cost.
// docs/testing.md describes the JSON format.
package scenario

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Scenario is a list of steps that start from an empty service.
type Scenario struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Source      jsontext.Value `json:"source,omitzero"` // where the expected answers come from
	// MaxComputeUnits is a budget for all the steps together, in CU-hours like the response header.
	MaxComputeUnits *float64 `json:"maxComputeUnits,omitzero"`
	Steps           []Step   `json:"steps"`
}

// Step is one request. In its path, headers, body and expected body, {{name}} stands for a saved value.
type Step struct {
	Title    string            `json:"title,omitempty"`
	Method   string            `json:"method"`
	Path     string            `json:"path"`
	Headers  map[string]string `json:"headers,omitempty"`
	Body     jsontext.Value    `json:"body,omitzero"`
	BodyText string            `json:"bodyText,omitempty"` // a body that is not JSON
	BodyFile string            `json:"bodyFile,omitempty"` // Parse replaces it with Body or BodyText
	Repeat   *Repeat           `json:"repeat,omitzero"`    // the value of {{repeat}} in this step
	Save     map[string]string `json:"save,omitempty"`     // names for the values at JSON pointers of the answer
	Expect   *Expect           `json:"expect,omitzero"`    // nil marks a step that later ones need, and that must get a 2xx
}

// Expect describes a right answer. Every member is optional.
type Expect struct {
	Status          int               `json:"status,omitzero"`
	Headers         map[string]string `json:"headers,omitempty"`
	Body            jsontext.Value    `json:"body,omitzero"`
	Unordered       []string          `json:"unordered,omitempty"` // pointers of arrays that may come in any order
	Absent          []string          `json:"absent,omitempty"`    // pointers that must lead nowhere
	MessageContains string            `json:"messageContains,omitempty"`
	MaxComputeUnits *float64          `json:"maxComputeUnits,omitzero"`
}

// Parse reads a scenario. readFile gives the content of a step's bodyFile; if it is nil, there may be none.
// An unknown member is an error, since a misspelled expectation would always pass.
func Parse(text []byte, readFile func(name string) ([]byte, error)) (*Scenario, error) {
	text = trimBOM(text)
	if err := rest.CheckDepth(text); err != nil {
		return nil, err
	}
	var s Scenario
	if err := json.Unmarshal(text, &s, json.RejectUnknownMembers(true)); err != nil {
		return nil, fault.Invalid("This is not a scenario: %s", strings.TrimPrefix(rest.BadJSON(err).Message, "The request is invalid. Details: "))
	}
	if len(s.Steps) == 0 {
		return nil, fault.Invalid("The scenario has no steps.")
	}
	for i := range s.Steps {
		if err := s.Steps[i].prepare(readFile); err != nil {
			return nil, fault.Invalid("Step %d: %v", i+1, err)
		}
	}
	return &s, nil
}

func (s *Step) prepare(readFile func(name string) ([]byte, error)) error {
	if s.Method == "" || !strings.HasPrefix(s.Path, "/") {
		return fault.Invalid("it needs a method, and a path that starts with a slash.")
	}
	if s.Body != nil && s.BodyText+s.BodyFile != "" || s.BodyText != "" && s.BodyFile != "" {
		return fault.Invalid("it may have only one of body, bodyText and bodyFile.")
	}
	if s.Repeat != nil {
		if err := s.Repeat.check(); err != nil {
			return err
		}
	}
	if err := s.checkPointers(); err != nil || s.BodyFile == "" {
		return err
	}
	if readFile == nil {
		return fault.Invalid("bodyFile cannot be read here; give the content as body.")
	}
	content, err := readFile(s.BodyFile)
	if err != nil {
		return err
	}
	if value := jsontext.Value(trimBOM(content)); rest.CheckDepth(value) == nil && value.IsValid() {
		s.Body = value
	} else {
		s.BodyText = string(content)
	}
	s.BodyFile = ""
	return nil
}

func (s *Step) checkPointers() error {
	var pointers []string
	for _, name := range sortedKeys(s.Save) {
		pointers = append(pointers, s.Save[name])
	}
	if s.Expect != nil {
		pointers = append(append(pointers, s.Expect.Unordered...), s.Expect.Absent...)
	}
	for _, pointer := range pointers {
		if !jsontext.Pointer(pointer).IsValid() {
			return fault.Invalid("%q is not a JSON pointer, such as /value/0/id.", pointer)
		}
	}
	return nil
}

func trimBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }
