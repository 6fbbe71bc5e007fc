package indexer

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/indexer/source"
	"github.com/cuspsearch/cusp/engine/rest"
)

// ownContainers is the connection string of a data source that reads the containers below.
const ownContainers = "UseCuspContainers=true"

// containers holds files in memory, as a stand-in for Blob Storage.
type containers struct {
	mu     sync.Mutex
	byName map[string]map[string]blob
	writes int
}

// A blob that is deleted keeps its item, as with soft delete.
type blob struct {
	source.Item
	content []byte
}

// List implements source.Connector.
func (cs *containers) List(_ context.Context, l source.Listing) (page source.Page, err error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	blobs := cs.byName[l.Container.Name]
	if blobs == nil || l.Container.HoldsRows() {
		return page, fault.New(404, "", "No file has been put in the container '%s', at /cusp/containers.", l.Container.Name)
	}
	folder := strings.TrimPrefix(strings.Trim(l.Container.Query, "/")+"/", "/")
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		if b := blobs[name]; strings.HasPrefix(name, folder) && (!b.Deleted || l.Container.ListDeleted) {
			page.Items = append(page.Items, b.Item)
		}
	}
	return page, nil
}

// Open implements source.Connector. No file here is over an indexer's limit.
func (cs *containers) Open(_ context.Context, c source.Container, name string, _ int64) ([]byte, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	b, found := cs.byName[c.Name][name]
	if !found || b.Deleted {
		return nil, source.ErrGone
	}
	return b.content, nil
}

func (f *Fleet) containerRoutes() []rest.Route {
	const container = "/cusp/containers/{container}"
	return []rest.Route{
		{Method: "PUT", Pattern: container + "/{file}", Name: "Cusp.PutFile", Raw: true, MaxBody: maxFile, Handle: f.putBlob},
		{Method: "DELETE", Pattern: container + "/{file}", Name: "Cusp.DeleteFile", Handle: f.containers.deleteBlob},
		{Method: "GET", Pattern: container, Name: "Cusp.ListFiles", Handle: func(c *rest.Call) (rest.Response, error) {
			page, err := f.containers.List(c.Context, source.Listing{Container: source.Container{Name: c.Param("container")}})
			if err != nil {
				return rest.Response{}, err
			}
			return rest.Marshal(200, page)
		}},
	}
}

func (f *Fleet) putBlob(c *rest.Call) (rest.Response, error) {
	container, name := c.Param("container"), c.Param("file")
	b := blob{content: append([]byte{}, c.Request.Body...), Item: source.Item{
		Name: name, Path: "https://cusp.invalid" + (&url.URL{Path: "/" + container + "/" + name}).EscapedPath(),
		Modified: f.Now().UTC(), Size: int64(len(c.Request.Body)), ContentType: c.Request.Header["content-type"], Metadata: map[string]string{},
	}}
	for header, value := range c.Request.Header {
		if key, ok := strings.CutPrefix(header, "x-ms-meta-"); ok {
			b.Metadata[key] = value
		}
	}
	cs := &f.containers
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.byName == nil {
		cs.byName = map[string]map[string]blob{}
	}
	if cs.byName[container] == nil {
		cs.byName[container] = map[string]blob{}
	}
	// The count starts again with the process, while what indexers remember may be stored.
	cs.writes++
	b.Version = strconv.Itoa(cs.writes) + "-" + digest(string(b.content), fmt.Sprint(b.Metadata))
	cs.byName[container][name] = b
	return rest.Marshal(201, b.Item)
}

func (cs *containers) deleteBlob(c *rest.Call) (rest.Response, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	blobs := cs.byName[c.Param("container")]
	b, found := blobs[c.Param("file")]
	if !found || b.Deleted {
		return rest.Response{}, fault.New(404, "", "The container '%s' has no file '%s'.", c.Param("container"), c.Param("file"))
	}
	b.Deleted, b.content = true, nil
	blobs[b.Name] = b
	return rest.Empty(204), nil
}
