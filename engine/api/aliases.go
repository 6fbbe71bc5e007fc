package api

import (
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Aliases is the collection of index aliases.
const Aliases = "aliases"

type alias struct {
	Indexes []string `json:"indexes"`
}

func aliasKind() *Kind {
	return &Kind{
		Collection: Aliases, Noun: "alias", LogName: "Aliases", Counter: "aliasesCount",
		Parse: parseAlias,
		Check: checkAlias,
		Needs: func(d Definition) []Key { return []Key{{Indexes, aliasTarget(d)}} },
		Missing: func(name string) error {
			return fault.New(404, "OperationNotAllowed", "No alias with the name '%s' was found in the service '%s'. "+
				"The index alias needs to be a valid alias.", name, serviceName).WithDetail("IndexAliasNotFoundInService")
		},
		Taken: func(name string) error { return aliasNameInUse(name, "another alias") },
	}
}

func parseAlias(d Draft) (Definition, error) {
	a, err := ParsePlain[alias](d, Shape{Properties: []string{"name", "indexes"}})
	if err != nil {
		return nil, err
	}
	if len(a.Value.Indexes) != 1 {
		return nil, invalidAlias("An alias must map to exactly one index.")
	}
	return a, nil
}

func checkAlias(after *Catalog, r *Resource) error {
	if after.Get(Indexes, r.Name) != nil {
		return aliasNameInUse(r.Name, "an index")
	}
	if target := aliasTarget(r.Definition); after.Get(Indexes, target) == nil {
		return invalidAlias("The index '" + target + "' does not exist.")
	}
	return nil
}

func aliasTarget(d Definition) string { return d.(*Plain[alias]).Value.Indexes[0] }

func invalidAlias(reason string) error {
	return fault.New(400, "InvalidRequestParameter", "Index alias was not valid for creation. %s", reason).WithDetail("InvalidIndexAliasMapping")
}

func aliasNameInUse(name, holder string) error {
	return nameInUse("Cannot create alias '%s' because it already exists. An alias cannot have the same name as %s.", name, holder).
		WithDetail("CannotCreateExistingIndexAlias")
}

// NamesRoute returns GET /cusp/names, which gives the index behind each name of an index or an
// alias. Azure's lists say the same, but are charged for.
func (s *Service) NamesRoute() rest.Route {
	return rest.Route{Method: "GET", Pattern: "/cusp/names", Name: "Cusp.Names", Handle: func(*rest.Call) (rest.Response, error) {
		catalog, names := s.Catalog(), map[string]string{}
		for _, collection := range []string{Indexes, Aliases} {
			for _, r := range catalog.List(collection) {
				names[r.Name] = catalog.indexName(r.Name)
			}
		}
		return rest.Marshal(200, names)
	}}
}

// indexName returns the index that an alias maps to, or the name itself if it is no alias.
func (c *Catalog) indexName(name string) string {
	if r := c.Get(Aliases, name); r != nil {
		return aliasTarget(r.Definition)
	}
	return name
}
