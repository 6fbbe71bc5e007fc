package schema

import (
	"slices"
	"strconv"
	"strings"
)

// Api-versions sort as text once in lower case, with a preview just after its date.
const (
	firstVectors     = "2023-07-01-preview"
	firstProfiles    = "2023-10-01-preview"
	firstCompression = "2024-03-01-preview"
	firstRescoring   = "2024-11-01-preview"
	newest           = "9998"
	onlyIfSet        = "9999" // no version echoes the property while it is unset
)

func versionOrder(apiVersion string) string {
	if apiVersion == "" {
		return newest
	}
	return min(strings.ToLower(apiVersion), newest)
}

// JSON returns the definition as Azure echoes it in the given api-version ("" is the newest),
// with its secrets redacted and without @odata.context and @odata.etag.
//
// A property that the version lacks is left out only while it has its default, so that a client
// that reads a definition and writes it back loses nothing.
func (ix *Index) JSON(apiVersion string) []byte {
	version := versionOrder(apiVersion)
	root := ix.source.clone()
	redact(root)
	dropNewer(root, indexShape, version)
	useOldSpellings(root, version)
	return root.appendJSON(nil)
}

// Source returns the complete definition, secrets included. Parse reads it back.
func (ix *Index) Source() []byte { return ix.source.appendJSON(nil) }

func dropNewer(n *node, shape []property, version string) {
	for i := range shape {
		p := &shape[i]
		value := n.get(p.name)
		if version < p.since {
			if unset, _ := p.conform(nil, ""); value.equal(unset) {
				n.take(p.name)
				continue
			}
		}
		if value.is('{') {
			dropNewer(value, p.shape(), version)
		}
		for _, item := range n.list(p.name) {
			dropNewer(item, p.shape(), version)
		}
	}
}

// useNewSpellings rewrites what older api-versions spell differently. It runs before the shape is
// checked, so it must leave malformed values for that check to find.
func useNewSpellings(root *node) error {
	search := root.get("vectorSearch")
	if algorithms := search.take("algorithmConfigurations"); algorithms != nil {
		if len(search.list("algorithms")) > 0 {
			return malformed("vectorSearch.algorithmConfigurations", "is the older name of 'algorithms'. Give only one of them")
		}
		search.set("algorithms", algorithms)
		// Fields named an algorithm before there were profiles.
		if search.get("profiles") == nil {
			search.set("profiles", profilesNamedAfter(algorithms.items))
		}
	}
	renameInFields(root, "vectorSearchConfiguration", "vectorSearchProfile")
	for _, compression := range search.list("compressions") {
		if err := moveRescoring(compression); err != nil {
			return err
		}
	}
	if left := takeOldSpellings(root); len(left) > 0 {
		return malformed(left[0], "is given twice")
	}
	return nil
}

// takeOldSpellings removes the members that useNewSpellings reads, and returns their names.
func takeOldSpellings(root *node) (taken []string) {
	take := func(from *node, name string) {
		if from.find(name) >= 0 {
			from.drop(name)
			taken = append(taken, name)
		}
	}
	var inFields func(parent *node)
	inFields = func(parent *node) {
		for _, field := range parent.list("fields") {
			take(field, "vectorSearchConfiguration")
			inFields(field)
		}
	}
	inFields(root)
	search := root.get("vectorSearch")
	take(search, "algorithmConfigurations")
	for _, compression := range search.list("compressions") {
		for _, names := range rescoringNames {
			take(compression, names.old)
		}
	}
	return taken
}

func profilesNamedAfter(algorithms []*node) *node {
	profiles := newArray()
	for _, algorithm := range algorithms {
		profile := newObject()
		profile.add("name", algorithm.get("name"))
		profile.add("algorithm", algorithm.get("name"))
		profiles.items = append(profiles.items, profile)
	}
	return profiles
}

func renameInFields(parent *node, from, to string) {
	for _, field := range parent.list("fields") {
		if value := field.take(from); value != nil {
			field.fill(to, value)
		}
		renameInFields(field, from, to)
	}
}

// rescoringNames pairs a compression's older properties with their places in rescoringOptions.
var rescoringNames = [...]struct{ old, current string }{
	{"rerankWithOriginalVectors", "enableRescoring"},
	{"defaultOversampling", "defaultOversampling"},
}

func moveRescoring(compression *node) error {
	for _, names := range rescoringNames {
		value := compression.take(names.old)
		if value == nil {
			continue
		}
		compression.fill("rescoringOptions", newObject())
		options := compression.get("rescoringOptions")
		if !options.is('{') {
			continue
		}
		options.fill(names.current, value)
		if !sameValue(options.str(names.current), value.text) {
			return invalid("InvalidVectorSearchConfiguration", "The compression '%s' sets '%s' and 'rescoringOptions.%s' to different values. Give only the second.",
				compression.str("name"), names.old, names.current)
		}
	}
	return nil
}

// sameValue compares two numbers or two booleans, however they are spelt.
func sameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return strings.EqualFold(a, b) || errA == nil && errB == nil && x == y
}

func useOldSpellings(root *node, version string) {
	search := root.get("vectorSearch")
	if version < firstRescoring {
		for _, compression := range search.list("compressions") {
			options := compression.get("rescoringOptions")
			for _, names := range rescoringNames {
				compression.set(names.old, options.take(names.current))
			}
			if len(options.names) == 1 && options.str("rescoreStorageMethod") == "preserveOriginals" {
				compression.take("rescoringOptions")
			}
		}
	}
	if version < firstProfiles && search != nil && profilesAddNothing(search) {
		search.take("profiles")
		search.set("algorithmConfigurations", search.take("algorithms"))
		renameInFields(root, "vectorSearchProfile", "vectorSearchConfiguration")
	}
}

// profilesAddNothing reports whether the profiles are those that useNewSpellings would make up.
func profilesAddNothing(search *node) bool {
	return slices.EqualFunc(search.list("profiles"), search.list("algorithms"), func(profile, algorithm *node) bool {
		name := algorithm.str("name")
		return profile.str("name") == name && profile.str("algorithm") == name &&
			!slices.ContainsFunc(profile.items[2:], func(value *node) bool { return value != nil })
	})
}
