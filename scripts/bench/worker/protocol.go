//go:build unix

package worker

import (
	"encoding/json/jsontext"
	"unicode/utf16"
)

// Top is the number of hits in an answer.
const Top = 10

// Setup says which library to run, and on what fields.
type Setup struct {
	Library    string `json:"library"`
	Host       string `json:"host"`
	IDsOnly    bool   `json:"idsOnly"`
	OneThread  bool   `json:"oneThread"`
	Dimensions int    `json:"dimensions"`
	EfSearch   int    `json:"efSearch"`
	Graph      struct {
		M              int `json:"m"`
		EfConstruction int `json:"efConstruction"`
	} `json:"graph"`
	Definition jsontext.Value `json:"definition"`
	Server     struct {
		URL string `json:"url"`
		Key string `json:"key"`
	} `json:"server"`
}

// Doc is a document or a hit.
type Doc struct {
	ID     string    `json:"id"`
	Title  string    `json:"title,omitzero"`
	Body   string    `json:"body,omitzero"`
	Vector []float32 `json:"-"`
}

// Query has either words or a vector.
type Query struct {
	Text   string    `json:"text"`
	Vector []float32 `json:"vector"`
}

// Engine is one library behind the calls that the benchmark times.
type Engine interface {
	Build(docs []Doc) error
	Search(query Query) ([]Doc, error)
	Tune(setup Setup) error
}

type answer struct {
	IDs    []string `json:"ids"`
	Bodies int      `json:"bodies"`
}

func answers(hits [][]Doc) []answer {
	all := make([]answer, len(hits))
	for i, docs := range hits {
		for _, doc := range docs {
			all[i].IDs = append(all[i].IDs, doc.ID)
			all[i].Bodies += len(utf16.Encode([]rune(doc.Body)))
		}
	}
	return all
}
