//go:build unix

// Command bleve is the benchmark's contender for bleve. It has a module of its own, so Cusp does not depend on bleve.
package main

import (
	"errors"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/token/lowercase"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/unicode"
	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/cuspsearch/cusp/scripts/bench/worker"
)

var fields = []string{"title", "body"}

type contender struct{ index bleve.Index }

func main() { worker.Main(open) }

// open leaves out all that the queries do not need: positions, doc values and the field _all.
func open(worker.Setup) (worker.Engine, error) {
	mapping := bleve.NewIndexMapping()
	// The standard analyzer drops stop words, which no other contender does.
	words := map[string]any{"type": custom.Name, "tokenizer": unicode.Name, "token_filters": []string{lowercase.Name}}
	if err := mapping.AddCustomAnalyzer("words", words); err != nil {
		return nil, err
	}
	mapping.DefaultAnalyzer, mapping.ScoringModel = "words", "bm25"
	mapping.DefaultMapping = bleve.NewDocumentStaticMapping()
	for _, name := range fields {
		field := bleve.NewTextFieldMapping()
		field.IncludeInAll, field.IncludeTermVectors, field.DocValues = false, false, false
		mapping.DefaultMapping.AddFieldMappingsAt(name, field)
	}
	index, err := bleve.NewUsing("", mapping, scorch.Name, scorch.Name, nil) // with no path, it stays in memory
	return contender{index}, err
}

// Build makes one batch, and so one segment: in memory, segments are never merged.
func (c contender) Build(docs []worker.Doc) error {
	batch := c.index.NewBatch()
	for _, doc := range docs {
		if err := batch.Index(doc.ID, map[string]any{"title": doc.Title, "body": doc.Body}); err != nil {
			return err
		}
	}
	return c.index.Batch(batch)
}

func (c contender) Search(query worker.Query) ([]worker.Doc, error) {
	either := bleve.NewDisjunctionQuery()
	for _, name := range fields {
		match := bleve.NewMatchQuery(query.Text)
		match.SetField(name)
		either.AddQuery(match)
	}
	request := bleve.NewSearchRequestOptions(either, worker.Top, 0, false)
	request.Fields = fields
	results, err := c.index.Search(request)
	if err != nil {
		return nil, err
	}
	hits := make([]worker.Doc, len(results.Hits))
	for i, hit := range results.Hits {
		hits[i].ID = hit.ID
		hits[i].Title, _ = hit.Fields["title"].(string)
		hits[i].Body, _ = hit.Fields["body"].(string)
	}
	return hits, nil
}

func (contender) Tune(worker.Setup) error { return errors.New("bleve has no graph here") }
