package api

import (
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// The range of api-versions that Cusp knows. A later one is answered like the newest.
const (
	OldestVersion = "2019-05-06"
	NewestVersion = "2026-10-01"
)

// settleVersion checks the call's api-version and leaves it in lower case, so that versions compare as strings.
func settleVersion(c *rest.Call) error {
	if c.Version == NewestVersion || c.Version == "" && strings.HasPrefix(c.Route.Pattern, "/cusp/") {
		c.Version = NewestVersion
		return nil
	}
	c.Version = strings.ToLower(c.Version)
	date := strings.TrimSuffix(c.Version, "-preview")
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return fault.Invalid("Invalid or missing api-version query string parameter. Give one such as api-version=%s.", NewestVersion)
	}
	if date < OldestVersion {
		return fault.Invalid("Invalid or missing api-version query string parameter. The version '%s' is retired; use %s or later.",
			c.Version, OldestVersion)
	}
	return nil
}
