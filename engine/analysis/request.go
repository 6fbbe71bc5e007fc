package analysis

import (
	"encoding/json/v2"
	"errors"

	"github.com/cuspsearch/cusp/engine/analysis/token"
	"github.com/cuspsearch/cusp/engine/fault"
)

type analyzeRequest struct {
	Text         *string  `json:"text"`
	Analyzer     string   `json:"analyzer"`
	Tokenizer    string   `json:"tokenizer"`
	Normalizer   string   `json:"normalizer"`
	TokenFilters []string `json:"tokenFilters"`
	CharFilters  []string `json:"charFilters"`
}

type analyzedToken struct {
	Token       string `json:"token"`
	StartOffset int32  `json:"startOffset"`
	EndOffset   int32  `json:"endOffset"`
	Position    int32  `json:"position"`
}

// AnalyzeRequest answers the body of Azure's analyze route with {"tokens":[...]}, and names any stand-ins it used.
// Offsets count UTF-16 code units.
func (s *Set) AnalyzeRequest(body []byte) (response []byte, approximate []string, err error) {
	var req analyzeRequest
	if err := json.Unmarshal(body, &req, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true)); err != nil {
		return nil, nil, bodyFault(err)
	}
	a, err := s.requested(req)
	if err != nil {
		return nil, nil, err
	}
	var tokens Tokens
	if a.Analyze([]byte(*req.Text), &tokens); tokens.Err() != nil {
		return nil, nil, tokens.Err()
	}
	const maxShown = 1_000_000 // each is some 70 bytes of JSON, for as little as 2 of text
	if len(tokens.Items) > maxShown {
		return nil, nil, invalid("The text gives %d tokens, and at most %d can be shown.", len(tokens.Items), maxShown)
	}
	units := token.UnitOffsets(*req.Text)
	list := make([]analyzedToken, len(tokens.Items))
	for i, t := range tokens.Items {
		list[i] = analyzedToken{string(tokens.Term(i)), units[t.Start], units[t.End], t.Position}
	}
	response, err = json.Marshal(map[string][]analyzedToken{"tokens": list})
	return response, a.approximate, err
}

func bodyFault(err error) error {
	bad, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || bad.JSONPointer == "":
		return fault.Invalid("The request is invalid. Details: The body must be a JSON object.")
	case errors.Is(err, json.ErrUnknownName):
		return fault.Invalid("The request is invalid. Details: The parameter '%s' in the request payload is not a valid parameter "+
			"for the operation 'analyze'.", bad.JSONPointer.LastToken())
	}
	return fault.Invalid("The request is invalid. Details: The value at '%s' has the wrong type.", bad.JSONPointer)
}

func (s *Set) requested(req analyzeRequest) (*Analyzer, error) {
	named := 0
	for _, name := range []string{req.Analyzer, req.Tokenizer, req.Normalizer} {
		named += min(len(name), 1)
	}
	switch {
	case req.Text == nil:
		return nil, invalid("The parameter 'text' is required.")
	case named != 1:
		return nil, invalid("Exactly one of 'analyzer', 'tokenizer' and 'normalizer' must be specified.")
	case req.Tokenizer != "":
		a, err := s.assemble(req.Tokenizer, req.TokenFilters, req.CharFilters)
		return &a, err
	case len(req.TokenFilters)+len(req.CharFilters) > 0:
		return nil, invalid("'tokenFilters' and 'charFilters' can only be specified with 'tokenizer'.")
	case req.Analyzer != "":
		return s.Analyzer(req.Analyzer)
	}
	n, err := s.Normalizer(req.Normalizer)
	if err != nil {
		return nil, err
	}
	return &n.analyzer, nil
}
