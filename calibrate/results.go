package calibrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/internal/pausing"
)

// ErrNoResult is the cause of the error for JSON that no known benchmark wrote.
var ErrNoResult = errors.New("not a result of vllm bench, SGLang's bench_serving, GuideLLM, AIPerf or inference-perf")

// A format is one tool's result.
type format struct {
	key  string // that only this tool writes
	list string // the key of its runs, if it holds several
	read func(*Run, jsontext.Value) error
}

var formats = []format{
	{key: "completed", read: (*Run).readServe},
	{key: "benchmarks.0.metrics", list: "benchmarks", read: (*Run).readGuideLLM},
	{key: "request_latency.avg", read: (*Run).readAIPerf},
	{key: "error_request_count", read: (*Run).readAIPerf},
	{key: "load_summary.count", read: (*Run).readInferencePerf},
	{key: "avg_latency", read: (*Run).readLatency},
	{key: "elapsed_time", read: (*Run).readThroughput},
}

// perRequest holds the keys whose values grow with the run, which make up nearly all of a large file.
var perRequest = map[string]jsontext.Summary{
	"input_lens": summariseLengths, "output_lens": summariseLengths, "errors": countErrors,
	"ttfts": nil, "itls": nil, "start_times": nil, "latencies": nil, "generated_texts": nil, "cached_tokens": nil, "cached_tokens_details": nil,
	"requests": nil, "pdf": nil, "cumulative_distribution_function": nil, "errored": nil, "incomplete": nil, "total": nil,
}

func (f *File) readResults(name string, file *pausing.Reader) error {
	text, err := jsontext.Abridge(file, perRequest)
	if err != nil {
		return err
	}
	var records []jsontext.Record
	for record, err := range jsontext.Stream(bytes.NewReader(text)) {
		if err != nil || !file.Pause() {
			return err
		}
		if records = append(records, record); len(records) > MaxRuns {
			return errTooManyRuns
		}
	}
	if len(records) == 0 {
		return errors.New("it holds no runs")
	}
	for _, record := range records {
		if !file.Pause() {
			break
		}
		if len(records) > 1 {
			f.readRecord(fmt.Sprintf("%s:%d", name, record.Line), record)
		} else {
			f.readRecord(name, record)
		}
	}
	return nil
}

func (f *File) readRecord(name string, record jsontext.Record) {
	var v jsontext.Value
	if record.Err == nil {
		record.Err = json.Unmarshal(record.JSON, &v)
	}
	if record.Err != nil {
		f.add(Run{Name: name}, record.Err)
		return
	}
	for _, format := range formats {
		if !v.At(format.key).Exists() {
			continue
		}
		results := []jsontext.Value{v}
		if format.list != "" {
			results = v.At(format.list).Elements()
		}
		for i, result := range results {
			run := Run{Name: name}
			if len(results) > 1 {
				run.Name = fmt.Sprintf("%s#%d", name, i+1)
			}
			err := format.read(&run, result)
			f.add(run, err)
		}
		return
	}
	f.add(Run{Name: name}, ErrNoResult)
}

// countErrors counts the strings of an array that are not empty.
func countErrors(array []byte) string {
	count := 0
	for i := 0; i < len(array); i++ {
		if array[i] != '"' {
			continue
		}
		start := i
		for i++; i < len(array) && array[i] != '"'; i++ {
			if array[i] == '\\' {
				i++
			}
		}
		if i > start+1 {
			count++
		}
	}
	return fmt.Sprint(count)
}
