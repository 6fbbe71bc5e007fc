// Package blob reads containers of Azure Blob Storage and Data Lake Storage Gen2.
package blob

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/cuspsearch/cusp/engine/indexer/source"
	"github.com/cuspsearch/cusp/server/outbound"
	"github.com/cuspsearch/cusp/server/source/internal/bounded"
)

const (
	callTimeout = 5 * time.Minute
	maxPage     = 5000     // Azure's
	maxListing  = 64 << 20 // a page of blobs that each have the longest name and the most metadata
)

// Connector is a source.Connector.
type Connector struct {
	HTTP *http.Client //nolint:forbidigo // it is that of an outbound.Client
}

// transport bounds each answer, and keeps URLs, which may hold a signature, out of errors.
type transport struct {
	client   *http.Client //nolint:forbidigo // the Connector's
	maxBytes int64
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	response, err := t.client.Do(request)
	if err != nil {
		return nil, outbound.Redact(err)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, t.maxBytes)
	return response, nil
}

func (c Connector) connect(from source.Container, maxBytes int64) (*container.Client, access, error) {
	a, err := parseAccess(from.ConnectionString, from.Name)
	if err != nil {
		return nil, a, err
	}
	options := &container.ClientOptions{ClientOptions: policy.ClientOptions{
		Transport: transport{c.HTTP, maxBytes},
		Retry:     policy.RetryOptions{MaxRetries: 3, RetryDelay: 100 * time.Millisecond, MaxRetryDelay: 30 * time.Second},
	}}
	if a.key == "" {
		client, err := container.NewClientWithNoCredential(strings.TrimSuffix(a.url+"?"+a.signature, "?"), options)
		return client, a, err
	}
	key, err := container.NewSharedKeyCredential(a.account, a.key)
	if err != nil {
		return nil, a, errors.New("the connection string's AccountKey is not in base64")
	}
	client, err := container.NewClientWithSharedKeyCredential(a.url, key, options)
	return client, a, err
}

// List returns a page of blobs, in the order of their names.
func (c Connector) List(ctx context.Context, l source.Listing) (source.Page, error) {
	client, a, err := c.connect(l.Container, maxListing)
	if err != nil {
		return source.Page{}, err
	}
	options := &container.ListBlobsFlatOptions{
		Include:    container.ListBlobsInclude{Metadata: true, Deleted: l.Container.ListDeleted},
		MaxResults: new(int32(min(max(l.Limit, 1), maxPage))),
	}
	if folder := strings.Trim(l.Container.Query, "/"); folder != "" {
		options.Prefix = new(folder + "/")
	}
	if l.Cursor != "" {
		options.Marker = &l.Cursor
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	listed, err := client.NewListBlobsFlatPager(options).NextPage(ctx)
	if err != nil {
		return source.Page{}, fmt.Errorf("listing the container: %w", explain(err))
	}
	if listed.Segment == nil {
		return source.Page{}, errors.New("listing the container: the endpoint's answer is not a list of blobs")
	}
	page := source.Page{Next: value(listed.NextMarker)}
	for _, blob := range listed.Segment.BlobItems {
		if item := a.item(blob); !isFolder(item) {
			page.Items = append(page.Items, item)
		}
	}
	return page, nil
}

func (a access) item(blob *container.BlobItem) source.Item {
	name, properties := value(blob.Name), value(blob.Properties)
	item := source.Item{
		Name: name, Path: a.pathOf(name), Deleted: value(blob.Deleted),
		// Last-Modified has whole seconds, so two writes can share one. They never share an ETag.
		Version:  strings.Trim(string(value(properties.ETag)), `"`),
		Modified: value(properties.LastModified).UTC(), Size: value(properties.ContentLength),
		ContentType: value(properties.ContentType), MD5: base64.StdEncoding.EncodeToString(properties.ContentMD5),
	}
	if item.Deleted {
		item.Version += " deleted" // deleting and restoring keep the ETag
	}
	if len(blob.Metadata) > 0 {
		item.Metadata = make(map[string]string, len(blob.Metadata))
	}
	for name, text := range blob.Metadata {
		item.Metadata[name] = value(text)
	}
	return item
}

// isFolder recognises the directories of Data Lake, and the empty blobs by which tools mark virtual ones.
func isFolder(item source.Item) bool {
	return item.Size == 0 && (strings.HasSuffix(item.Name, "/") || strings.EqualFold(item.Metadata["hdi_isfolder"], "true"))
}

// Open downloads a blob.
func (c Connector) Open(ctx context.Context, from source.Container, name string, limit int64) ([]byte, error) {
	client, _, err := c.connect(from, max(limit+1, maxListing))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	download, err := client.NewBlobClient(name).DownloadStream(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("downloading the blob: %w", explain(err))
	}
	defer download.Body.Close()
	return bounded.Read(download.Body, value(download.ContentLength), limit)
}

// explain keeps only the status and code of a refusal, whose text quotes the request and its signature.
func explain(err error) error {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !ok:
		return outbound.Redact(err)
	case refusal.ErrorCode == "BlobNotFound":
		return source.ErrGone
	}
	return fmt.Errorf("the storage account answered %d %.64s", refusal.StatusCode, refusal.ErrorCode)
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}
