package server

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/cuspsearch/cusp/engine/alert"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/billing"
	"github.com/cuspsearch/cusp/engine/monitor"
	"github.com/cuspsearch/cusp/engine/rest"
)

// serveMetrics answers Prometheus. It reads the engine through routes, so it works with either.
func (h *Handler) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var s scrape
	err := errors.Join(
		h.read(r.Context(), "/cusp/metrics/totals", &s.totals),
		h.read(r.Context(), "/cusp/ledger?minutes=0", &s.ledger),
		h.read(r.Context(), "/cusp/alerts", &s.alerts),
	)
	if err != nil {
		write(w, rest.Failure(err))
		return
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(s.collect), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	w.Header().Set("Cache-Control", "no-store")
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (h *Handler) read(ctx context.Context, path string, into any) error {
	answer := h.Engine.Do(ctx, rest.Request{Method: http.MethodGet, Path: path})
	if answer.Status != http.StatusOK {
		return fmt.Errorf("reading %s: %s", path, answer.Body)
	}
	return json.Unmarshal(answer.Body, into)
}

// scrape is the engine's figures at one moment.
type scrape struct {
	totals monitor.Totals
	ledger billing.Statement
	alerts alert.State
}

func (s *scrape) collect(out chan<- prometheus.Metric) {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("cusp_"+name, help, labels, nil)
	}
	gauge := func(d *prometheus.Desc, value float64, label string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, label)
	}
	byRequest := []string{"index", "operation", "status"}
	requests := describe("requests_total", "Requests answered.", byRequest...)
	units := describe("compute_unit_hours_total", "The sum of the requests' Compute Unit headers.", byRequest...)
	duration := describe("request_duration_seconds", "Time that the engine took to answer.", byRequest...)
	for _, l := range s.totals.Requests {
		labels := []string{l.Index, l.Operation, strconv.Itoa(l.Status)}
		buckets := map[float64]uint64{}
		for b, bound := range monitor.LatencyBounds {
			buckets[bound] = uint64(l.Latencies[b])
		}
		out <- prometheus.MustNewConstMetric(requests, prometheus.CounterValue, float64(l.Steps.Count), labels...)
		out <- prometheus.MustNewConstMetric(units, prometheus.CounterValue, l.Steps.Total/cost.StepsPerCUHour, labels...)
		out <- prometheus.MustNewConstHistogram(duration, uint64(l.Seconds.Count), l.Seconds.Total, buckets, labels...)
	}

	documents := describe("index_documents", "Documents in the index.", "index")
	storage := describe("index_storage_bytes", "The storageSize that Azure would report.", "index")
	vectors := describe("index_vector_bytes", "The vectorIndexSize that Azure would report.", "index")
	for _, ix := range s.totals.Indexes {
		gauge(documents, float64(ix.Documents), ix.Name)
		gauge(storage, float64(ix.StorageBytes), ix.Name)
		gauge(vectors, float64(ix.VectorIndexBytes), ix.Name)
	}

	spend := describe("month_spend_usd", "The expected Serverless bill for this month so far.", "cause")
	for _, d := range s.ledger.Months[len(s.ledger.Months)-1].Drivers {
		gauge(spend, d.USD.Expected, d.Cause)
	}

	firing := describe("alert_firing", "1 while the alert rule fires.", "rule")
	for _, r := range s.alerts.Rules {
		gauge(firing, map[bool]float64{true: 1}[r.Firing], r.Name)
	}
}
