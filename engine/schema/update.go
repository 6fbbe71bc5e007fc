package schema

import (
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
)

// Update returns the index that a new definition makes of ix, if Azure allows that change without
// a rebuild: https://learn.microsoft.com/azure/search/search-howto-reindex.
// Existing fields keep their IDs, so documents stored under ix are valid under the result.
func (ix *Index) Update(definition []byte, apiVersion string, allowDowntime bool) (*Index, error) {
	root, err := parseTree(definition)
	if err != nil {
		return nil, err
	}
	// Leaving these two out, as older clients must, does not reset them.
	for _, name := range [...]string{"similarity", "encryptionKey"} {
		if root.is('{') {
			root.fill(name, ix.source.get(name).clone())
		}
	}
	if root, err = canonical(root); err != nil {
		return nil, err
	}
	if err := keepSecrets(root, ix.source, "", false); err != nil {
		return nil, err
	}
	next, err := bind(root, versionOrder(apiVersion))
	if err != nil {
		return nil, err
	}
	for _, check := range []func(*Index) error{ix.checkSettings, ix.checkFields, ix.checkSuggester, ix.checkComponents} {
		if err := check(next); err != nil {
			return nil, err
		}
	}
	if !allowDowntime && ix.needsDowntime(next) {
		return nil, notAllowed("IndexUpdateCausesDowntime", "Index update not allowed because it would cause downtime. "+
			"To add analyzers, normalizers, tokenizers, token filters or character filters to an existing index, or to change "+
			"its similarity settings, set the 'allowIndexDowntime' query parameter to 'true'.")
	}
	next.keepIDs(ix)
	return next, nil
}

func (ix *Index) checkSettings(next *Index) error {
	switch {
	case next.Name != ix.Name:
		return fault.Invalid("The index '%s' cannot be renamed to '%s'. The name in the definition must match the name in the URL.", ix.Name, next.Name)
	case next.source.get("similarity").str("@odata.type") != ix.source.get("similarity").str("@odata.type"):
		return notAllowed("CannotChangeSimilarity", "The similarity algorithm of an existing index cannot be changed.")
	case next.source.get("encryptionKey") != nil && ix.source.get("encryptionKey") == nil:
		return notAllowed("CannotAddEncryptionKey", "An encryption key cannot be added to an existing index.")
	}
	return nil
}

func (ix *Index) checkFields(next *Index) error {
	var deleted []string
	for _, old := range ix.ByID {
		f := next.Field(old.Path)
		if f == nil {
			deleted = append(deleted, old.Path)
		} else if change := forbiddenChange(old, f); change != "" {
			return notAllowed("CannotChangeExistingField", "Existing field '%s' cannot be changed. Changing its %s needs a new index.", old.Path, change)
		}
	}
	for _, f := range next.ByID {
		if !f.Stored && ix.Field(f.Path) == nil {
			return notAllowed("CannotAddUnstoredField", "The new field '%s' cannot have 'stored' set to false. That is possible only when an index is created.", f.Path)
		}
	}
	if len(deleted) > 0 {
		return notAllowed("CannotDeleteExistingField", "Existing field(s) '%s' cannot be deleted.", strings.Join(deleted, ", "))
	}
	return nil
}

// forbiddenChange names the first difference between two versions of a field that would need its
// documents indexed again.
func forbiddenChange(old, f *Field) string {
	for _, name := range [...]string{
		"type", "key", "searchable", "filterable", "sortable", "facetable", "stored",
		"analyzer", "indexAnalyzer", "normalizer", "dimensions", "vectorEncoding",
	} {
		if old.source.str(name) != f.source.str(name) {
			return "'" + name + "'"
		}
	}
	if old.Vector != nil {
		tuned := *old.Vector
		tuned.EfSearch, tuned.Rescore, tuned.Oversampling = f.Vector.EfSearch, f.Vector.Rescore, f.Vector.Oversampling
		if tuned != *f.Vector {
			return "vector algorithm or compression (other than 'efSearch', 'enableRescoring' and 'defaultOversampling')"
		}
	}
	return ""
}

// checkSuggester allows only new fields to join a suggester, as prefixes are built while indexing.
// A suggester may be dropped, or replaced by another.
func (ix *Index) checkSuggester(next *Index) error {
	had, has := ix.suggested(), next.suggested()
	existing := slices.DeleteFunc(has, func(path string) bool { return ix.Field(path) == nil || slices.Contains(had, path) })
	if len(existing) > 0 {
		return notAllowed("CannotAddExistingFieldToSuggester", "Fields that were already present in an index (%s) cannot be referenced by a new suggester. "+
			"Only new fields added in the same index update operation are allowed.", strings.Join(existing, ", "))
	}
	return nil
}

func (ix *Index) suggested() (paths []string) {
	if ix.Suggester != nil {
		for _, f := range ix.Suggester.Fields {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func (ix *Index) checkComponents(next *Index) error {
	for _, list := range componentLists {
		now, err := byName(next.source.list(list), list)
		if err != nil {
			return err
		}
		for _, old := range ix.source.list(list) {
			if !old.equal(now[old.str("name")]) {
				return notAllowed("CannotChangeExistingAnalyzer", "The existing item '%s' of '%s' cannot be changed or deleted. Add one under a new name.", old.str("name"), list)
			}
		}
	}
	return nil
}

func (ix *Index) needsDowntime(next *Index) bool {
	grew := func(list string) bool { return len(next.source.list(list)) > len(ix.source.list(list)) }
	return next.K1 != ix.K1 || next.B != ix.B || slices.ContainsFunc(componentLists[:], grew)
}

// keepIDs renumbers the fields of a fresh index: those of old keep their IDs and the rest follow.
func (ix *Index) keepIDs(old *Index) {
	byID := make([]*Field, len(old.ByID), len(ix.ByID))
	for _, f := range ix.ByID {
		if existing := old.Field(f.Path); existing != nil {
			f.ID = existing.ID
			byID[f.ID] = f
		} else {
			f.ID = len(byID)
			byID = append(byID, f)
		}
	}
	ix.ByID = byID
}

// Renumber gives the fields of a fresh index the IDs that earlier updates had led to: their places
// in paths. It reports false, and spoils the index, unless paths names each field once.
func (ix *Index) Renumber(paths []string) bool {
	byID := make([]*Field, len(paths))
	for id, path := range paths {
		if byID[id] = ix.Field(path); byID[id] == nil {
			return false
		}
		byID[id].ID = id
	}
	missed := slices.ContainsFunc(ix.ByID, func(f *Field) bool { return f.ID >= len(byID) || byID[f.ID] != f })
	whole := !missed && len(byID) == len(ix.ByID)
	ix.ByID = byID
	return whole
}
