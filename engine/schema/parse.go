package schema

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/vector"
)

// Azure's limits: https://learn.microsoft.com/azure/search/search-limits-quotas-capacity#index-limits
const (
	maxNameLength         = 128
	maxDescriptionLength  = 4000
	maxSimpleFields       = 1000
	maxFieldDepth         = 10
	maxComplexCollections = 40
	maxProfiles           = 100
	maxFunctions          = 8
	maxSemanticConfigs    = 100
	minDimensions         = 2
	maxDimensions         = 4096
)

// Parse checks a definition and fills in its defaults. Every api-version may use the spellings of
// any other; the version ("" is the newest) decides only defaults that have changed.
func Parse(definition []byte, apiVersion string) (*Index, error) {
	root, err := parseTree(definition)
	if err != nil {
		return nil, err
	}
	return parse(root, apiVersion)
}

// ParseStored is Parse for a definition from a store or a snapshot. There an older spelling can only be a
// member that Cusp 0.1.0 passed over because of its letter case, so the index was built without it.
func ParseStored(definition []byte) (*Index, error) {
	root, err := parseTree(definition)
	if err != nil {
		return nil, err
	}
	takeOldSpellings(root)
	return parse(root, "")
}

func parse(root *node, apiVersion string) (*Index, error) {
	root, err := canonical(root)
	if err != nil {
		return nil, err
	}
	return bind(root, versionOrder(apiVersion))
}

func canonical(root *node) (*node, error) {
	if !root.is('{') {
		return nil, fault.Invalid("The request is invalid. Details: An index definition must be a JSON object.")
	}
	if err := useNewSpellings(root); err != nil {
		return nil, err
	}
	return conform(root, indexShape, "")
}

// A binder builds an Index from a canonical tree. It writes the defaults that depend on other
// properties back into the tree.
type binder struct {
	*Index
	version        string
	vectorProfiles map[string]vector.Config

	simpleFields, complexCollections int
}

func bind(root *node, version string) (*Index, error) {
	b := &binder{version: version, Index: &Index{Name: root.str("name"), source: root, byPath: map[string]*Field{}}}
	for _, step := range []func() error{
		b.checkName, b.bindAnalysis, b.bindVectorSearch, b.bindAllFields, b.bindKey, b.bindSimilarity,
		b.bindProfiles, b.bindSuggester, b.bindCORS, b.bindSemantic, b.checkEncryptionKey,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	b.collectStandIns()
	return b.Index, nil
}

// collectStandIns adds to Approximate whatever the fields' analyzers and normalizers rest on, and the like.
func (b *binder) collectStandIns() {
	for _, f := range b.ByID {
		if f.IndexAnalyzer != nil {
			b.Approximate = append(b.Approximate, f.IndexAnalyzer.Approximate()...)
			b.Approximate = append(b.Approximate, f.SearchAnalyzer.Approximate()...)
		}
		if f.Normalizer != nil {
			b.Approximate = append(b.Approximate, f.Normalizer.Approximate()...)
		}
	}
	if b.source.str("permissionFilterOption") == "enabled" { // there are no users to tell apart: all reads are an administrator's
		b.Approximate = append(b.Approximate, "permissions-not-enforced")
	}
	slices.Sort(b.Approximate)
	b.Approximate = slices.Compact(b.Approximate)
}

// checkName follows https://learn.microsoft.com/rest/api/searchservice/naming-rules.
func (b *binder) checkName() error {
	name := b.Name
	if len(name) > maxNameLength || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" ||
		name[0] == '-' || name[0] == '_' || name[len(name)-1] == '-' || strings.Contains(name, "--") {
		return fault.New(400, "InvalidName", "The index name '%.200s' is invalid. Index name must only contain lowercase letters, digits or dashes, "+
			"cannot start or end with dashes and is limited to 128 characters.", name).WithDetail("InvalidIndexName")
	}
	if len([]rune(b.source.str("description"))) > maxDescriptionLength {
		return malformed("description", "is limited to 4000 characters")
	}
	return nil
}

// componentLists names the lists of analysis components, in the order of componentsOf.
var componentLists = [...]string{"analyzers", "normalizers", "tokenizers", "tokenFilters", "charFilters"}

func componentsOf(c *analysis.Components) [len(componentLists)]*jsontext.Value {
	return [...]*jsontext.Value{&c.Analyzers, &c.Normalizers, &c.Tokenizers, &c.TokenFilters, &c.CharFilters}
}

func (b *binder) bindAnalysis() (err error) {
	var components analysis.Components
	for i, list := range componentsOf(&components) {
		*list = b.source.get(componentLists[i]).appendJSON(nil)
	}
	if b.Analysis, err = analysis.NewSet(components); err != nil {
		return err
	}
	components = b.Analysis.Components()
	for i, list := range componentsOf(&components) {
		if len(b.source.list(componentLists[i])) == 0 {
			continue
		}
		echo, err := parseTree(*list)
		if err != nil {
			return err
		}
		b.source.set(componentLists[i], echo)
	}
	return nil
}

func (b *binder) bindSimilarity() error {
	b.K1, b.B = 1.2, 0.75
	similarity := b.source.get("similarity")
	if similarity.str("@odata.type") == classicSimilarity {
		if similarity.take("k1") != nil || similarity.take("b") != nil {
			return malformed("similarity", "can have 'k1' and 'b' only if its type is BM25Similarity")
		}
		b.Approximate = append(b.Approximate, "ClassicSimilarity")
	}
	if similarity.get("k1") != nil {
		b.K1 = float32(similarity.number("k1"))
	}
	if similarity.get("b") != nil {
		b.B = float32(similarity.number("b"))
	}
	return nil
}

func (b *binder) bindSuggester() error {
	const code = "InvalidSuggester"
	suggesters := b.source.list("suggesters")
	if len(suggesters) == 0 {
		return nil
	}
	if len(suggesters) > 1 {
		return invalid(code, "An index cannot have more than one suggester with searchMode='analyzingInfixMatching'.")
	}
	s := &Suggester{Name: suggesters[0].str("name")}
	seen := map[*Field]bool{}
	for _, path := range suggesters[0].list("sourceFields") {
		f := b.Field(path.text)
		switch {
		case f == nil:
			return invalid(code, "The suggester '%s' refers to the field '%s', which does not exist in the index.", s.Name, path.text)
		case f.Type != String:
			return invalid(code, "The field '%s' in suggester '%s' must be of type Edm.String or Collection(Edm.String).", f.Path, s.Name)
		case seen[f]:
			return invalid(code, "The suggester '%s' lists the field '%s' more than once.", s.Name, f.Path)
		}
		for _, property := range analyzerProperties {
			if name := f.source.str(property); name != "" && name != "standard" && !isLuceneOrMicrosoft(name) {
				return invalid(code, "The field '%s' in suggester '%s' uses the analyzer '%s'. "+
					"Suggesters support only the standard analyzer and language analyzers.", f.Path, s.Name, name)
			}
		}
		seen[f] = true
		s.Fields = append(s.Fields, f)
	}
	if len(s.Fields) == 0 {
		return invalid(code, "The suggester '%s' must have at least one source field.", s.Name)
	}
	b.Suggester = s
	return nil
}

func (b *binder) bindCORS() error {
	options := b.source.get("corsOptions")
	if options == nil {
		return nil
	}
	b.CORS = &CORS{MaxAgeSeconds: 300}
	if options.get("maxAgeInSeconds") != nil {
		b.CORS.MaxAgeSeconds = int(options.number("maxAgeInSeconds"))
	}
	for _, origin := range options.list("allowedOrigins") {
		b.CORS.AllowedOrigins = append(b.CORS.AllowedOrigins, origin.text)
	}
	return nil
}

func (b *binder) checkEncryptionKey() error {
	key := b.source.get("encryptionKey")
	if key == nil || key.flag("isServiceLevelKey") {
		return nil
	}
	for _, name := range [...]string{"keyVaultKeyName", "keyVaultUri"} {
		if key.str(name) == "" {
			return malformed("encryptionKey."+name, "is required")
		}
	}
	return nil
}

// byName indexes the items of the list at path, and refuses a name that is used twice.
func byName(items []*node, path string) (map[string]*node, error) {
	named := make(map[string]*node, len(items))
	for _, item := range items {
		name := item.str("name")
		if named[name] != nil {
			return nil, malformed(path, "has more than one item named '"+name+"'")
		}
		named[name] = item
	}
	return named, nil
}
