package calibrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
)

// A benchResult is what "vllm bench serve" and SGLang's bench_serving both
// write, with the keys that only one of them has.
type benchResult struct {
	Backend        string          `json:"backend"`
	Date           string          `json:"date"`
	ModelID        string          `json:"model_id"`
	Prompts        jsontext.Float  `json:"num_prompts"`
	Completed      *jsontext.Float `json:"completed"`
	Failed         jsontext.Float  `json:"failed"`
	RequestRate    json.RawMessage `json:"request_rate"` // a number, "inf" or "trace"
	Burstiness     jsontext.Float  `json:"burstiness"`
	MaxConcurrency jsontext.Float  `json:"max_concurrency"`
	DurationS      jsontext.Float  `json:"duration"`
	InputTokens    jsontext.Float  `json:"total_input_tokens"`
	OutputTokens   jsontext.Float  `json:"total_output_tokens"`
	OutputLens     []float64       `json:"output_lens"`

	TTFTMs      jsontext.Float `json:"mean_ttft_ms"`
	TPOTMs      jsontext.Float `json:"mean_tpot_ms"`
	VLLME2EMs   jsontext.Float `json:"mean_e2el_ms"`
	SGLangE2EMs jsontext.Float `json:"mean_e2e_latency_ms"`
	OutputTPS   jsontext.Float `json:"output_throughput"`

	RampUp         string          `json:"ramp_up_strategy"`
	AcceptanceRate *jsontext.Float `json:"spec_decode_acceptance_rate"`

	Dataset    string                     `json:"dataset_name"`
	RangeRatio *jsontext.Float            `json:"random_range_ratio"`
	ServerInfo map[string]json.RawMessage `json:"server_info"`
}

func (f *File) readResults(name string, data []byte) error {
	records, err := jsontext.Records(data)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errors.New("it holds no runs")
	}
	for _, record := range records {
		run, err := Run{Name: name}, record.Err
		if len(records) > 1 {
			run.Name = fmt.Sprintf("%s:%d", name, record.Line)
		}
		if err == nil {
			err = run.readResult(record.JSON)
		}
		f.add(run, err)
	}
	return nil
}

func (r *Run) readResult(object []byte) error {
	var b benchResult
	var members map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(object, &members), json.Unmarshal(object, &b)); err != nil {
		return fmt.Errorf("not a benchmark result: %w", err)
	}
	if err := cmp.Or(b.checkSuccess(), b.checkModelled()); err != nil {
		return err
	}
	r.Measured = Figures{float64(b.TTFTMs), float64(b.TPOTMs), float64(cmp.Or(b.VLLME2EMs, b.SGLangE2EMs)), float64(b.OutputTPS)}
	if err := r.check(); err != nil {
		return err
	}
	r.Date, r.RepeatsPrompts = b.Date, true
	load, err := b.load()
	if err != nil {
		return err
	}
	r.Scenario, err = calc.Scenario{}.With(slices.Concat(b.lengths(), load, b.deployment(), metadata(members))...)
	return err
}

func (b *benchResult) checkSuccess() error {
	if b.Completed == nil {
		return errors.New(`not a result of "vllm bench serve" or bench_serving: it has no count of completed requests`)
	}
	switch failed := max(b.Failed, b.Prompts-*b.Completed); {
	case !(*b.Completed >= 1 && b.OutputTokens >= 1):
		return errors.New("no request completed")
	case failed > 0:
		return fmt.Errorf("%.0f of its requests failed", failed)
	}
	return nil
}

// checkModelled refuses a run whose difference from a prediction would be fitted as overhead, and is none.
func (b *benchResult) checkModelled() error {
	replicas, _ := strconv.Atoi(jsontext.Text(b.ServerInfo["dp_size"])) // Absent means one.
	switch {
	case b.RampUp != "":
		return errors.New("its request rate ramps up, and only a fixed rate is modelled")
	case b.AcceptanceRate != nil || jsontext.Text(b.ServerInfo["speculative_algorithm"]) != "":
		return errors.New("it used speculative decoding, which is not modelled")
	case replicas > 1:
		return fmt.Errorf("its dp_size is %d, and data parallelism is not modelled", replicas)
	}
	return nil
}

func number(field string, value float64) calc.Change {
	return calc.Change{Field: field, Value: strconv.FormatFloat(value, 'g', 6, 64)}
}

func (b *benchResult) lengths() []calc.Change {
	completed := float64(*b.Completed)
	outputTokens := float64(b.OutputTokens) / completed
	changes := []calc.Change{number("input_tokens", float64(b.InputTokens)/completed), number("output_tokens", outputTokens)}
	switch {
	case len(b.OutputLens) > 0:
		variance := 0.0
		for _, length := range b.OutputLens {
			variance += (length - outputTokens) * (length - outputTokens) / float64(len(b.OutputLens))
		}
		// The uniform lengths with the same variance.
		changes = append(changes, number("length_spread", min(math.Sqrt(3*variance)/outputTokens, 1)))
	case b.RangeRatio != nil && b.Dataset == "random":
		// SGLang draws lengths between this share of the nominal length and all of it.
		ratio := float64(*b.RangeRatio)
		changes = append(changes, number("length_spread", (1-ratio)/(1+ratio)))
	}
	return changes
}

// load finds which of the client's two limits, its rate and its concurrency, held the run back.
func (b *benchResult) load() ([]calc.Change, error) {
	const rateReached, evenBurstiness = 0.9, 100
	const usersInFlight, batchInFlight = 0.7, 0.3 // the least shares, on average
	rate := jsontext.Float(math.Inf(1))
	if b.RequestRate != nil && json.Unmarshal(b.RequestRate, &rate) != nil {
		return nil, fmt.Errorf("its request rate is %.20s, and only a fixed rate is modelled", b.RequestRate)
	}
	completed := *b.Completed
	requests := number("requests", float64(completed))
	unpaced := math.IsInf(float64(rate), 1)
	switch {
	case b.MaxConcurrency > 0 && (unpaced || completed < rateReached*rate*b.DurationS && b.inFlight(usersInFlight*b.MaxConcurrency)):
		return []calc.Change{number("concurrency", float64(min(b.MaxConcurrency, completed))), requests}, nil
	case unpaced && jsontext.Text(b.RequestRate) == "" && !b.inFlight(batchInFlight*completed):
		// JSON tools turn an infinite rate into null, but these requests did not come together.
		return nil, errors.New("it gives neither its request rate nor its concurrency")
	case unpaced:
		return []calc.Change{number("batch", float64(completed))}, nil
	case b.Burstiness >= evenBurstiness:
		return []calc.Change{number("rate", float64(rate)), requests, {Field: "arrivals", Value: calc.EvenArrivals}}, nil
	case b.Burstiness != 0 && b.Burstiness != 1:
		return nil, fmt.Errorf("its burstiness is %g, and only Poisson and even arrivals are modelled", b.Burstiness)
	default:
		return []calc.Change{number("rate", float64(rate)), requests}, nil
	}
}

// inFlight reports whether, by Little's law, more than so many requests were in flight on average.
func (b *benchResult) inFlight(requests jsontext.Float) bool {
	busyMs := b.TTFTMs**b.Completed + b.TPOTMs*(b.OutputTokens-*b.Completed)
	return busyMs/1000 > requests*b.DurationS
}

// quantizations maps SGLang's names for precisions, where they are not ours.
var quantizations = map[string]string{"awq": "int4", "awq_marlin": "int4", "modelopt_fp4": "nvfp4", "w8a8_int8": "int8", "w8a8_fp8": "fp8"}

// serverFields maps the keys of SGLang's server_info to scenario fields.
var serverFields = [][2]string{
	{"tp_size", "tp"}, {"pp_size", "pp"}, {"ep_size", "ep"}, {"version", "engine_version"},
	{"chunked_prefill_size", "max_batch_tokens"}, {"max_running_requests", "max_seqs"}, {"mem_fraction_static", "memory_utilization"},
}

// deployment is what the file says of the server. Whatever is not understood,
// such as a model that is a local path, is left for the user to give.
func (b *benchResult) deployment() (changes []calc.Change) {
	add := func(field, value string) {
		if value != "" && new(calc.Scenario).Set(field, value) == nil {
			changes = append(changes, calc.Change{Field: field, Value: value})
		}
	}
	if name := cmp.Or(b.ModelID, jsontext.Text(b.ServerInfo["model_path"])); name != "" {
		if _, err := model.Preset(name); err == nil {
			add("model", name)
		}
	}
	switch {
	case strings.HasPrefix(b.Backend, "sglang") || b.ServerInfo["tp_size"] != nil:
		add("engine", string(engine.SGLang))
	case b.Backend == "trt":
		add("engine", string(engine.TRTLLM))
	}
	for _, pair := range serverFields {
		add(pair[1], jsontext.Text(b.ServerInfo[pair[0]]))
	}
	quantization := jsontext.Text(b.ServerInfo["quantization"])
	add("weights", cmp.Or(quantizations[quantization], quantization))
	add("kv_cache", fmt.Sprintf("%.3s", jsontext.Text(b.ServerInfo["kv_cache_dtype"]))) // fp8_e4m3 is fp8
	return changes
}

// metadata is the scenario fields that "--metadata name=value" put in the file.
func metadata(members map[string]json.RawMessage) (changes []calc.Change) {
	for _, field := range calc.Fields() {
		// SGLang's "concurrency" is a measured mean, not a setting.
		if value := jsontext.Text(members[field.Name]); value != "" && field.Name != "burstiness" && !slices.Contains(calc.LoadFields(), field.Name) {
			changes = append(changes, calc.Change{Field: field.Name, Value: value})
		}
	}
	return changes
}
