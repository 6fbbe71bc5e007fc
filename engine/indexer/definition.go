package indexer

import (
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/indexer/crack"
	"github.com/cuspsearch/cusp/engine/indexer/quota"
	"github.com/cuspsearch/cusp/engine/indexer/schedule"
	"github.com/cuspsearch/cusp/engine/indexer/tree"
	"github.com/cuspsearch/cusp/engine/schema"
)

// The collections of this package. Their resources have a *Definition and a *Skillset.
const (
	Indexers  = "indexers"
	Skillsets = "skillsets"
)

// kept is a definition with its defaults filled in.
type kept struct {
	source, echo []byte
	requested    bool // it came in a request, not from the store or a snapshot
}

// JSON implements api.Definition.
func (k *kept) JSON(string) []byte { return k.echo }

// Source implements api.Definition.
func (k *kept) Source() []byte { return k.source }

// keep gives read the form of a draft, with the secrets that it leaves to the old definition.
func (k *kept) keep(d api.Draft, read func(tree.Form)) error {
	var old []byte
	if d.Old != nil {
		old = d.Old.Source()
	}
	body, _, err := schema.Keep(d.Body, old, []byte("{}"))
	if err != nil {
		return err
	}
	f, err := tree.NewForm(body)
	if err != nil {
		return err
	}
	f.Optional("name")
	k.requested = d.Call != nil
	if read(f); f.Err() != nil {
		return f.Err()
	}
	k.source, k.echo, err = schema.Keep(f.AppendJSON(nil), nil, []byte("{}"))
	return err
}

// Definition is a parsed indexer. It is immutable.
type Definition struct {
	kept
	DataSource, Skillset, Index string

	Disabled bool
	Start    time.Time
	Interval time.Duration // zero if it has no schedule

	BatchSize                    int // zero is the source's default
	MaxFailed, MaxFailedPerBatch int // -1 is no limit
	Files                        FileOptions
	Cache                        bool // it has an enrichment cache
	Outputs                      []Mapping

	fields       []Mapping
	querySeconds int // zero is the connector's default
	encodeKeys   bool
	reprocess    bool // when the skillset changes
	private      bool // it asks for the private execution environment
	entry        *entry
}

// FileOptions says which files an indexer reads, and how.
type FileOptions struct {
	crack.Options
	Indexed, Excluded []string // extensions in lower case, with their dots
	Extract           string   // dataToExtract
	FileData          bool     // skills may read /document/file_data

	failUnsupported, failUnprocessable, keepOversized bool
}

// withoutEffect lists settings that tune how Azure reads a source, and never what it indexes.
const withoutEffect = "convertHighWaterMarkToRowVersion disableOrderByHighWaterMarkColumn assumeOrderByHighWaterMarkColumn " +
	"pdfTextRotationAlgorithm normalizedImageMaxWidth normalizedImageMaxHeight"

func (f *Fleet) parseIndexer(d api.Draft) (api.Definition, error) {
	if d.Call != nil {
		if err := f.checkVersion(d.Version); err != nil {
			return nil, err
		}
	}
	def := &Definition{entry: newEntry(d.Name)}
	if old, ok := d.Old.(*Definition); ok {
		def.entry = old.entry
	}
	return def, def.keep(d, func(form tree.Form) { def.read(form, f.Now()) })
}

func (def *Definition) read(f tree.Form, now time.Time) {
	f.Optional("description")
	def.DataSource, def.Skillset, def.Index = f.Required("dataSourceName"), f.Optional("skillsetName"), f.Required("targetIndexName")
	def.Disabled = f.Value("disabled", tree.Boolean, nil).True()
	if plan, found := f.Child("schedule"); found {
		def.Interval = schema.ParseDuration(plan.Required("interval"))
		if def.Interval < schedule.ShortestInterval || def.Interval > schedule.LongestInterval {
			plan.Refuse("interval", "must be a duration from 5 minutes to 1 day, such as PT5M, PT2H or P1D")
		}
		start, err := document.ParseTime(plan.Or("startTime", quota.Format(now.UnixMilli())))
		if def.Start = time.UnixMilli(start).UTC(); err != nil {
			plan.Refuse("startTime", "must be a time such as 2026-01-01T00:00:00Z")
		}
	}
	parameters, _ := f.Child("parameters")
	def.BatchSize = parameters.Whole("batchSize", 0, 1, document.MaxActions)
	def.MaxFailed = parameters.Whole("maxFailedItems", 0, -1, tree.NoMost)
	def.MaxFailedPerBatch = parameters.Whole("maxFailedItemsPerBatch", 0, -1, tree.NoMost)
	def.encodeKeys = parameters.Detached().Value("base64EncodeKeys", tree.Boolean, nil).True()
	configuration, _ := parameters.Child("configuration")
	def.readConfiguration(configuration.Detached())
	def.fields, def.Outputs = readMappings(f, "fieldMappings", false), readMappings(f, "outputFieldMappings", true)
	cache, found := f.Child("cache")
	def.Cache, def.reprocess = found, found && cache.Value("enableReprocessing", tree.Boolean, tree.Bool(true)).True()
	f.Child("encryptionKey")
}

func (def *Definition) readConfiguration(f tree.Form) {
	// The portal and the SDKs' older versions send booleans as strings here.
	for i, name := range f.Names() {
		if value := f.Members()[i]; value.True() || strings.EqualFold(value.String(), "false") {
			f.Set(name, tree.Bool(value.True()))
		}
	}
	flag := func(name string) bool { return f.Value(name, tree.Boolean, nil).True() }
	def.Files = FileOptions{
		Options: crack.ReadOptions(f),
		Indexed: extensions(f.Optional("indexedFileNameExtensions")), Excluded: extensions(f.Optional("excludedFileNameExtensions")),
		Extract:  f.OneOf("dataToExtract", "contentAndMetadata", "storageMetadata", "allMetadata"),
		FileData: flag("allowSkillsetToReadFileData"), keepOversized: flag("indexStorageMetadataOnlyForOversizedDocuments"),
		failUnsupported: flag("failOnUnsupportedContentType"), failUnprocessable: flag("failOnUnprocessableDocument"),
	}
	def.private = f.OneOf("executionEnvironment", "standard", "private") == "private"
	def.readTimeout(f)
	for _, name := range f.Unread() {
		if !slices.Contains(strings.Fields(withoutEffect), name) {
			f.Refuse(name, "is not a setting that Cusp knows")
		}
	}
}

// readTimeout takes the default for what it cannot read in a stored definition, which must still open.
func (def *Definition) readTimeout(f tree.Form) {
	const name = "queryTimeout"
	clock, _ := time.Parse(time.TimeOnly, f.Str(name)) // an error gives zero
	def.querySeconds = clock.Hour()*3600 + clock.Minute()*60 + clock.Second()
	if def.querySeconds == 0 && f.Get(name) != nil && def.requested {
		f.Refuse(name, "must be a time from 00:00:01 to 23:59:59")
	}
	f.Delete(name) // it has been read, and the form is a copy
}

func extensions(list string) (all []string) {
	for extension := range strings.SplitSeq(strings.ToLower(list), ",") {
		if extension = strings.TrimLeft(strings.TrimSpace(extension), "*."); extension != "" {
			all = append(all, "."+extension)
		}
	}
	return all
}

// checkVersion refuses the api-versions under which a tier has no indexers.
func (f *Fleet) checkVersion(version string) error {
	tier, first := "Serverless", "2026-05-01-preview"
	if f.options.Tier == tierS3HD {
		tier, first = "S3 High Density", "2025-11-01-preview"
	} else if f.options.Tier != tierServerless {
		return nil
	}
	if version >= strings.TrimSuffix(first, "-preview") {
		return nil
	}
	return fault.New(400, "OperationNotAllowed", "Indexers on %s need api-version %s or later, not %s.", tier, first, version)
}

func (f *Fleet) checkIndexer(after *api.Catalog, r *api.Resource) error {
	def := r.Definition.(*Definition)
	const refusal = "The private execution environment is not available on %s Remove 'executionEnvironment', or set it to 'standard'."
	switch {
	case def.private && f.options.Tier == tierS3HD:
		return fault.New(400, "OperationNotAllowed", refusal, "S3 High Density. To keep indexers off the public internet, use a network security perimeter.")
	case def.private && f.options.Tier == tierServerless:
		return fault.New(400, "OperationNotAllowed", refusal, "Serverless, which has no private connections.")
	case !def.requested: // what it refers to may have been deleted since, which fails its runs alone
		return nil
	}
	_, err := f.resolve(after, def)
	return err
}
