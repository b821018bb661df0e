package describe

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ridgepoint/ridgepoint/core/engine"
)

// A scrape is one reading of a server's /metrics, in Prometheus's text format.
type scrape struct {
	engine        engine.ID
	model         string
	timeS, startS float64 // since 1970, of the scrape and of the server; zero if unknown

	sums    map[string]float64 // over all labels, by name without the engine's prefix
	counts  map[string]float64 // of the series in each sum
	buckets map[string]map[float64]float64
	cache   map[string]string // the labels of vLLM's cache_config_info
	seen    map[string]bool
}

// A scrapeReader splits lines into scrapes: the next begins where a series comes again.
type scrapeReader struct {
	scrapes       []*scrape
	timeS, startS float64 // as last seen, for the scrape that follows
}

// maxScrapes are kept of one source: its first ones and its last.
const maxScrapes = 8

// read reports whether the line belongs to a scrape.
func (r *scrapeReader) read(line string) bool {
	line = strings.TrimSpace(line)
	if start, ok := strings.CutPrefix(line, "process_start_time_seconds "); ok {
		r.startS, _ = strconv.ParseFloat(firstWord(start), 64)
		return true
	}
	s, ok := parseSample(line)
	if !ok {
		timeS := parseTime(line)
		r.timeS = cmp.Or(timeS, r.timeS)
		return timeS > 0 || strings.HasPrefix(line, "# HELP ") || strings.HasPrefix(line, "# TYPE ")
	}
	if len(r.scrapes) == 0 || r.scrapes[len(r.scrapes)-1].seen[s.series] {
		r.scrapes = append(r.scrapes[:min(len(r.scrapes), maxScrapes-1)], &scrape{
			engine: s.engine, timeS: r.timeS, startS: r.startS,
			sums: map[string]float64{}, counts: map[string]float64{}, buckets: map[string]map[float64]float64{}, seen: map[string]bool{},
		})
		r.timeS, r.startS = 0, 0
	}
	r.scrapes[len(r.scrapes)-1].add(s)
	return true
}

// A sample is one line of a scrape.
type sample struct {
	engine       engine.ID
	series, name string
	labels       map[string]string
	value, timeS float64
}

func parseSample(line string) (s sample, ok bool) {
	for _, id := range [...]engine.ID{engine.VLLM, engine.SGLang} {
		// Some exporters write an underscore for the colon.
		if rest, found := strings.CutPrefix(line, string(id)); found && (strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "_")) {
			s.engine, line = id, rest[1:]
		}
	}
	end := strings.IndexAny(line, "{ \t")
	if s.engine == "" || end <= 0 {
		return s, false
	}
	s.name, s.series = line[:end], line[:end]
	if closing := strings.LastIndexByte(line, '}'); line[end] == '{' && closing > end {
		s.series, s.labels = line[:closing+1], pythonSettings(line[end+1:]) // Labels have the form of keyword arguments.
	}
	numbers := strings.Fields(line[len(s.series):])
	if len(numbers) == 0 {
		return s, false
	}
	var err error
	if s.value, err = strconv.ParseFloat(numbers[0], 64); len(numbers) > 1 {
		s.timeS = epochSeconds(numbers[1])
	}
	return s, err == nil
}

func (c *scrape) add(s sample) {
	c.seen[s.series], c.timeS = true, cmp.Or(s.timeS, c.timeS)
	name := s.labels["model_name"]
	if c.model = cmp.Or(c.model, name); (name != "" && name != c.model) || math.IsNaN(s.value) || math.IsInf(s.value, 0) {
		return
	}
	if s.labels["tp_rank"] != "" { // Each GPU of an SGLang scheduler may repeat its figures.
		scheduler := s.name + " " + s.labels["dp_rank"] + " " + s.labels["le"] + " " + s.labels["cache_source"]
		if c.seen[scheduler] {
			return
		}
		c.seen[scheduler] = true
	}
	histogram, isBucket := strings.CutSuffix(s.name, "_bucket")
	switch bound, err := strconv.ParseFloat(s.labels["le"], 64); {
	case s.name == "cache_config_info":
		c.cache = s.labels
	case isBucket && err == nil && !math.IsNaN(bound):
		if c.buckets[histogram] == nil {
			c.buckets[histogram] = map[float64]float64{}
		}
		c.buckets[histogram][bound] += s.value
	default:
		c.sums[s.name] += s.value
		c.counts[s.name]++
	}
}

// parseTime reads a line that says when a scrape was taken, as date or curl -i print it. It is zero for any other.
func parseTime(line string) float64 {
	const longest = 64
	if len(line) > longest || !strings.ContainsAny(line, "12") {
		return 0
	}
	text := strings.TrimSpace(strings.TrimPrefix(line, "#"))
	if header, date, _ := strings.Cut(text, ": "); strings.EqualFold(header, "date") {
		text = date
	}
	last := text[strings.LastIndexAny(text, " =")+1:]
	for _, layout := range [...]string{time.RFC1123, time.UnixDate, time.RFC3339, time.DateTime} {
		if when, err := time.Parse(layout, text); err == nil {
			return float64(when.UnixMilli()) / 1000
		}
	}
	if when, err := time.Parse(time.RFC3339, last); err == nil && strings.HasPrefix(line, "#") {
		return float64(when.UnixMilli()) / 1000
	}
	if last == text || strings.HasPrefix(line, "#") {
		return epochSeconds(last)
	}
	return 0
}

// epochSeconds reads the milliseconds of Prometheus, or the seconds of OpenMetrics and date +%s.
func epochSeconds(text string) float64 {
	const year2017, year2096 = 1.5e9, 4e9
	x, _ := strconv.ParseFloat(text, 64)
	if x > year2096 {
		x /= 1000
	}
	if x > year2017 && x < year2096 {
		return x
	}
	return 0
}

// A window is what a server did between two scrapes, or since it started.
type window struct{ first, last *scrape } // first is empty for the start

// sum is the growth of the first of the named counters that the server has.
func (w window) sum(names ...string) float64 {
	for _, name := range names {
		if total, ok := w.last.sums[name]; ok {
			return total - w.first.sums[name]
		}
	}
	return 0
}

// mean is that of the first of the named histograms that has grown.
func (w window) mean(names ...string) float64 {
	for _, name := range names {
		if count := w.sum(name + "_count"); count > 0 {
			return w.sum(name+"_sum") / count
		}
	}
	return 0
}

// p99 estimates a histogram's 99th percentile, and gives the bounds of its bucket.
func (w window) p99(name string) (estimate, low, high float64) {
	buckets := w.last.buckets[name]
	bounds := make([]float64, 0, len(buckets))
	for bound := range buckets {
		bounds = append(bounds, bound)
	}
	slices.Sort(bounds)
	if len(bounds) == 0 {
		return 0, 0, 0
	}
	upTo := func(bound float64) float64 { return buckets[bound] - w.first.buckets[name][bound] }
	rank := 0.99 * upTo(bounds[len(bounds)-1])
	for _, high = range bounds {
		if rank > 0 && upTo(high) >= rank {
			if math.IsInf(high, 1) || low <= 0 {
				return low, low, high
			}
			// Bounds grow by ratios, and so do the lengths between them.
			return low * math.Pow(high/low, (rank-upTo(low))/(upTo(high)-upTo(low))), low, high
		}
		low = high
	}
	return 0, 0, 0
}
