package dataset

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The columns are those of
// https://learn.microsoft.com/azure/search/monitor-azure-cognitive-search-data-reference.

// logTime finds a row's time, which the portal's export calls "TimeGenerated [UTC]".
func logTime(row node) node {
	for _, member := range row.kids {
		if _, ok := cutFolded(member.name, "timegenerated"); ok {
			return member
		}
	}
	return row.get("time")
}

func isLogRow(row node) bool {
	return logColumn(row, "operationname") != "" && logTime(row).kind == text
}

// logColumn finds a column by its name in lower case, with or without the suffix by which Log Analytics gives its type.
func logColumn(row node, name string) string {
	for _, member := range row.kids {
		if suffix, ok := cutFolded(member.name, name); ok && (suffix == "" || suffix == "s" || suffix == "d") && member.text != "" {
			return member.text
		}
	}
	return ""
}

// logRow reads a row of a Log Analytics query, or a record of an archive in a storage account.
func (c *collector) logRow(line int, row node) error {
	property := func(name string) string {
		return cmp.Or(logColumn(row, name), logColumn(row.get("properties"), name))
	}
	operation, when := property("operationname"), logTime(row)
	if operation == "ServiceStats" {
		c.noteRow(line, "ServiceStats rows come from the portal, not an application, and are left out")
		return nil
	}
	if strings.Contains(when.name, "Local") {
		c.note("The log has local times with no zone, which are taken as UTC")
	}
	r := Request{Line: line, Method: "GET"}
	if err := c.setTime(&r, cmp.Or(when.name, "TimeGenerated"), when.text); err != nil {
		return err
	}
	r.Status, _ = strconv.Atoi(wholeNumber(property("resultsignature")))
	method, described, _ := strings.Cut(property("description"), " ")
	name := property("indexname")
	to := target{path: splitURL(described).path, query: strings.TrimPrefix(property("query"), "?")}
	docs := "/indexes/" + url.PathEscape(name) + "/docs"
	asked := slices.ContainsFunc(strings.Split(to.query, "&"), func(p string) bool { return p != "" && !strings.HasPrefix(p, "api-version=") })
	isQuery := operation == "Query.Search" || operation == "Query.Suggest" || operation == "Query.Autocomplete"
	switch named := name != ""; {
	case named && isQuery && asked:
		to.path = strings.TrimSuffix(docs+"/"+strings.ToLower(strings.TrimPrefix(operation, "Query.")), "/search")
	case !isQuery && method == "GET" && isSearchPath(to.path):
	case named && operation == "Query.Search":
		to, r.StandIn = target{path: docs, query: "search=*"}, true
	case named && (strings.HasPrefix(operation, "Query.") || strings.HasPrefix(operation, "Indexing.")):
		to, r.StandIn = target{path: docs, query: "search=*&$top=1"}, true
	default:
		to, r.StandIn = target{path: "/servicestats"}, true
	}
	if r.StandIn {
		c.noteRow(line, "The log does not say what some requests asked. Their times count, and a plain read stands in for each, which may cost less")
	}
	return c.add(r, to, node{})
}

// logTimes holds the times that wait for the rest of the file to show the order of day and month.
type logTimes struct {
	doubt
	waiting map[int]readings // by the request's position
}

// setTime gives a time to the request that is added next.
func (c *collector) setTime(next *Request, key, value string) error {
	if t, err := time.Parse(time.RFC3339, value); err == nil {
		next.Time = t.UTC()
		return nil
	}
	if t, ok := unixTime(value); ok {
		next.Time = t
		return nil
	}
	r, line := readDate(value), next.Line
	if !r.valid() || r.under(c.style.dates) == "" && !r.ambiguous() {
		return badLine(line, "The key '%s' must be a time such as 2024-12-31T23:59:00Z, not '%.60s'.", key, value)
	}
	if c.times.see(line, value, r); !r.ambiguous() {
		next.Time = timeOf(r.under(unsettled))
		return nil
	}
	if c.times.waiting == nil {
		c.times.waiting = map[int]readings{}
	}
	c.times.waiting[len(c.requests)] = r
	return nil
}

// unixTime reads seconds or milliseconds since 1970, as programs log them. Between the years 2001
// and 2099 neither can be taken for the other, nor for a date such as 202601311200.
func unixTime(value string) (time.Time, bool) {
	x, _ := strconv.ParseFloat(value, 64)
	if x >= earliestSecond && x < latestSecond {
		x *= 1000
	}
	return time.UnixMilli(int64(math.Round(x))).UTC(), x >= 1000*earliestSecond && x < 1000*latestSecond
}

func (c *collector) settleTimes() error {
	order := cmp.Or(c.style.dates, c.times.verdict(true))
	if order == unsettled && c.times.line > 0 {
		return badLine(c.times.line, "The time '%s' %s.", c.times.value, ambiguousDate)
	}
	for i, r := range c.times.waiting {
		c.requests[i].Time = timeOf(r.under(order))
	}
	return nil
}

func timeOf(reading string) time.Time {
	t, _ := time.Parse(time.RFC3339, reading) // readDate wrote it
	return t.UTC()
}
