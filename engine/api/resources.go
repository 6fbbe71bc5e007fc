package api

import (
	"bytes"
	"encoding/json/v2"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
)

// collection serves the routes that every kind of resource has.
type collection struct {
	*Kind
	service *Service
}

func (s *Service) resourceRoutes(kind *Kind) []rest.Route {
	k := collection{kind, s}
	all, one := "/"+k.Collection, "/"+k.Collection+"/{name}"
	return []rest.Route{
		adminRoute("POST", all, k.LogName+".Create", k.create),
		adminRoute("GET", all, k.LogName+".List", k.list, listParameters()...),
		adminRoute("PUT", one, k.LogName+".CreateOrUpdate", k.createOrUpdate, k.Parameters...),
		adminRoute("GET", one, k.LogName+".Get", k.get),
		adminRoute("DELETE", one, k.LogName+".Delete", k.delete),
	}
}

func adminRoute(method, pattern, name string, handle rest.Handler, parameters ...string) rest.Route {
	return rest.Route{Method: method, Pattern: pattern, Name: name, Operation: meter.Admin, Handle: handle, Parameters: parameters}
}

// current returns the resource of that name, or nil, and tells the meter which index the call is about.
func (k collection) current(c *rest.Call, name string) *Resource {
	if k.Collection == Indexes && validName(name) {
		c.Work.Index = name
	}
	return k.service.Catalog().Get(k.Collection, name)
}

func (k collection) create(c *rest.Call) (response rest.Response, err error) {
	name, err := nameIn(c.Request.Body)
	if err != nil {
		return response, err
	}
	err = k.service.names.hold(c.Context, func() error {
		if k.current(c, name) != nil {
			return k.taken(name)
		}
		response, err = k.put(c, Draft{Name: name, Body: c.Request.Body})
		return err
	}, Key{k.Collection, name})
	return response, err
}

func (k collection) createOrUpdate(c *rest.Call) (response rest.Response, err error) {
	d := Draft{Name: k.resolve(k.service.Catalog(), c.Param("name")), Body: c.Request.Body}
	switch given, err := nameIn(d.Body); {
	case err != nil:
		return response, err
	case given == "":
		if d.Body, err = withName(d.Body, d.Name); err != nil {
			return response, err
		}
	case given != d.Name && given == c.Param("name"):
		d.Name = given // not an update through an alias: an attempt to take its name
	case given != d.Name:
		return response, fault.Invalid("The %s name in the URL, '%s', does not match the name in the request body, '%s'.",
			k.Noun, c.Param("name"), given)
	}
	err = k.service.names.hold(c.Context, func() error {
		old := k.current(c, d.Name)
		if !ifMatch(c, old) || !ifNoneMatch(c, old) {
			return preconditionFailed()
		}
		if old != nil {
			d.Old = old.Definition
		}
		response, err = k.put(c, d)
		return err
	}, Key{k.Collection, d.Name})
	return response, err
}

// put stores a draft. Unless Prefer says otherwise, it answers a creation with the definition and an update without.
func (k collection) put(c *rest.Call, d Draft) (rest.Response, error) {
	d.Body, d.Version, d.Call = withOneName(d.Body, d.Name), c.Version, c
	r, err := k.parse(d)
	if err != nil {
		return rest.Response{}, err
	}
	// One that could not be read back would keep the whole store from opening.
	if _, err := k.service.revive(r.record(r.Definition.Source())); err != nil {
		return rest.Response{}, fault.Invalid("Cusp cannot store this %s, as it could not read it back. %s", k.Noun, fault.From(err).Message)
	}
	if err := k.commit(c, d.Old, r.Definition, edit{put: []*Resource{r}}); err != nil {
		return rest.Response{}, err
	}
	c.SetHeader("etag", r.ETag())
	status, prefer := 200, strings.ToLower(c.Request.Header["prefer"])
	if d.Old == nil {
		status = 201
		c.SetHeader("location", c.BaseURL()+"/"+k.Collection+"('"+r.Name+"')?api-version="+c.Version)
	}
	if strings.Contains(prefer, "return=minimal") || d.Old != nil && !strings.Contains(prefer, "return=representation") {
		return rest.Empty(204), nil
	}
	return k.represent(c, status, r), nil
}

func (k collection) commit(c *rest.Call, before, after Definition, e edit) error {
	if k.Around == nil {
		return k.service.commit(c.Context, e)
	}
	return k.Around(c, before, after, func() error { return k.service.commit(c.Context, e) })
}

func (k collection) represent(c *rest.Call, status int, r *Resource) rest.Response {
	return rest.JSON(status, appendResource(openObject(nil, c, "$metadata#"+k.Collection+"/$entity"), r, c.Version))
}

// appendResource completes an open object with a resource's ETag and definition.
func appendResource(dst []byte, r *Resource, version string) []byte {
	dst = rest.AppendString(append(dst, `"@odata.etag":`...), r.ETag())
	return closeObject(append(dst, ','), r.Definition.JSON(version))
}

func (k collection) get(c *rest.Call) (rest.Response, error) {
	r := k.current(c, k.resolve(k.service.Catalog(), c.Param("name")))
	switch {
	case r == nil:
		return rest.Response{}, k.missing(c.Param("name"))
	case !ifMatch(c, r):
		return rest.Response{}, preconditionFailed()
	}
	c.SetHeader("etag", r.ETag())
	if !ifNoneMatch(c, r) {
		return rest.Empty(304), nil
	}
	return k.represent(c, 200, r), nil
}

func (k collection) delete(c *rest.Call) (rest.Response, error) {
	name := c.Param("name")
	return rest.Empty(204), k.service.names.hold(c.Context, func() error {
		r := k.current(c, name)
		switch {
		case !ifMatch(c, r) || !ifNoneMatch(c, r):
			return preconditionFailed()
		case r == nil:
			return k.missing(name)
		}
		return k.commit(c, r.Definition, nil, edit{remove: r})
	}, Key{k.Collection, name})
}

// ifMatch and ifNoneMatch report whether the header of that name is absent or holds for r, which may be nil.
func ifMatch(c *rest.Call, r *Resource) bool {
	tags := c.Request.Header["if-match"]
	return tags == "" || hasETag(tags, r)
}

func ifNoneMatch(c *rest.Call, r *Resource) bool {
	return !hasETag(c.Request.Header["if-none-match"], r)
}

func hasETag(tags string, r *Resource) bool {
	if r == nil || tags == "" {
		return false
	}
	own := strings.Trim(r.ETag(), `"`)
	for tag := range strings.SplitSeq(tags, ",") {
		// Azure's ETag header is weak while @odata.etag is not, and clients send back either.
		if tag = strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`); tag == "*" || tag == own {
			return true
		}
	}
	return false
}

func preconditionFailed() error {
	return fault.New(412, "", "The precondition given in one of the request headers evaluated to false. "+
		"No change was made to the resource from this request.")
}

// nameIn returns the name in a definition, or "" if it has none.
func nameIn(body []byte) (string, error) {
	var named struct {
		Name string `json:"name"`
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return "", fault.Invalid("The request is invalid. Details: the body is empty; it must hold a definition.")
	}
	err := rest.Unmarshal(body, &named, json.MatchCaseInsensitiveNames(true))
	return named.Name, err
}

// withOneName returns a definition in which "name" takes the place of the other spellings that nameIn accepts.
func withOneName(body []byte, name string) []byte {
	o, _ := parseObject(body) // its kind reports what is wrong with it
	members, delimiters := len(o), strings.NewReplacer("_", "", "-", "")
	o = slices.DeleteFunc(o, func(m member) bool { return m.name != "name" && strings.EqualFold(delimiters.Replace(m.name), "name") })
	if len(o) == members {
		return body
	}
	return o.with("name", rest.AppendString(nil, name)).appendTo(nil)
}

// withName gives a name to a definition that left it to the URL.
func withName(body []byte, name string) ([]byte, error) {
	o, err := parseObject(body)
	if err != nil {
		return nil, err
	}
	return o.with("name", rest.AppendString(nil, name)).appendTo(nil), nil
}
