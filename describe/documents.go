package describe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/core/model"
	"github.com/ridgepoint/ridgepoint/internal/hub"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/trace"
)

// IsTrace reports whether a source is a log of requests, usable or not.
func IsTrace(name string, data []byte) bool {
	const headBytes, headerBytes = 64 << 10, 2 << 10
	header := strings.ToLower(strings.ReplaceAll(string(data[:min(len(data), headerBytes)]), "\x00", ""))
	words := strings.FieldsFunc(header, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(wanted, func(word string) bool { return slices.Contains(words, word) })
	}
	// A table of runs has lengths too, and a log of requests may have latencies.
	if hasFigures := has("ttft", "tpot", "e2e", "tps"); isTable(name) && (!hasFigures || has("concurrency", "rate", "batch", "load")) {
		return !hasFigures
	}
	return trace.Recognise(name, data[:min(len(data), headBytes)])
}

func isTable(name string) bool {
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(name)))
}

// readTrace reports whether the source is a trace.
func (s *Source) readTrace(data []byte, unit trace.Unit, pause func(float64) bool) bool {
	if !IsTrace(s.name, data) {
		return false
	}
	read, err := trace.Read(s.name, bytes.NewReader(data), trace.Options{Unit: unit, SizeBytes: int64(len(data)), Progress: pause})
	if err != nil {
		s.fail(err)
		return true
	}
	f := finding{kind: requestLog, source: s.label("trace"), changes: read.Summary.Changes(1), remarks: read.Notes}
	f.changes = slices.DeleteFunc(f.changes, func(c calc.Change) bool { return c.Value == "" })
	f.remark("The lengths and load sum up its %d requests. To replay the requests themselves, give the file as the scenario's trace.", len(read.Trace.Requests))
	s.findings = append(s.findings, f)
	return true
}

// readDocument hands a source that is one whole file of JSON or CSV to its reader, and reports whether it was.
func (s *Source) readDocument(data []byte, pause func(float64) bool) bool {
	const longestObject = 512 << 10 // Only results and traces are longer.
	if len(data) <= longestObject && s.readObject(data) {
		return true
	}
	if head := bytes.TrimLeft(data, "\ufeff\xff\xfe\x00 \t\r\n"); !isTable(s.name) && !bytes.HasPrefix(head, []byte("{")) && !bytes.HasPrefix(head, []byte("[")) {
		return false
	}
	return s.readResults(data, pause)
}

// readObject reads one small JSON object: a config, a calibration, a scenario or a result.
func (s *Source) readObject(data []byte) bool {
	var object json.RawMessage
	var v jsontext.Value
	if jsontext.Unmarshal(data, &object) != nil || !bytes.HasPrefix(object, []byte("{")) || json.Unmarshal(object, &v) != nil {
		return false
	}
	var scenario calc.Scenario
	switch _, notCalibration := calc.ParseCalibration(string(object)); {
	case v.At("model_type", "architectures", "hidden_size", "text_config", "n_layers").Exists():
		s.checkpoint.Config = object
	case v.At("quantization", "quant_algo").Exists() && model.IsQuantisation(object):
		s.checkpoint.Quantisation = object
	case notCalibration == nil:
		s.add(config, "calibration", calc.Change{Field: "calibration", Value: string(object)})
	case scenario.UnmarshalJSON([]byte(v.At("scenario").Text())) == nil || scenario.UnmarshalJSON(object) == nil && scenario != calc.Scenario{}:
		s.add(result, "scenario", scenario.Changes()...)
	default:
		return s.readResults(object, func(float64) bool { return true })
	}
	return true
}

// configFindings reads the last config, with the quantisation file that may go with it.
func configFindings(sources []*Source) []finding {
	var checkpoint model.Checkpoint
	f := finding{kind: config}
	for _, s := range sources {
		if s.checkpoint.Config != nil {
			checkpoint.Config, checkpoint.Repository, f.source = s.checkpoint.Config, hub.RepositoryOf(s.name), s.label("config")
			f.from = append(f.from, s)
		}
		if s.checkpoint.Quantisation != nil {
			checkpoint.Quantisation, f.source = s.checkpoint.Quantisation, cmp.Or(f.source, s.label("config"))
			f.from = append(f.from, s)
		}
	}
	if f.from == nil {
		return nil
	}
	if checkpoint.Config == nil {
		checkpoint.Config = checkpoint.Quantisation // Its error asks for the config.
	}
	m, err := checkpoint.Parse()
	if err != nil {
		f.from[len(f.from)-1].fail(err)
		return nil
	}
	f.set("model", string(m.Config()))
	return []finding{f}
}

func (s *Source) add(k kind, part string, changes ...calc.Change) {
	s.findings = append(s.findings, finding{kind: k, source: s.label(part), changes: changes})
}

// readResults takes the last run of a file, and reports whether the file has runs.
func (s *Source) readResults(data []byte, pause func(float64) bool) bool {
	name := s.name
	if jsontext.LooksLikeJSON(data) {
		name = "result.json" // It may have been part of another file.
	}
	var file calibrate.File
	if err := file.ReadPausing(name, data, pause); err != nil {
		s.fail(errors.Unwrap(err))
		return false
	}
	if len(file.Runs) == 0 {
		for _, skipped := range file.Skipped {
			if skipped.Reason != calibrate.ErrNoResult.Error() {
				s.fail(errors.New(skipped.Reason))
			}
		}
		return false
	}
	run := file.Runs[len(file.Runs)-1]
	f := finding{kind: result, source: s.label("benchmark"), changes: run.Scenario.Changes(), remarks: run.Assumed, wholeServer: run.Scenario.TP > 0 && run.Scenario.MemoryUtilization > 0}
	if run.Scenario.Model == "" {
		f.set("model", run.ModelID)
	}
	if others := len(file.Runs) + len(file.Skipped) - 1; others > 0 {
		f.remark("Of its %d runs, the last usable one is taken. Calibrating uses them all.", others+1)
	}
	for i, name := range calibrate.FigureNames() {
		if run.Medians && i != calibrate.Throughput {
			name = strings.Replace(name, "_ms", "_p50_ms", 1)
		}
		f.observe(name, run.Measured.List()[i])
	}
	f.observe("weights_gib", run.WeightsGiB)
	s.findings = append(s.findings, f)
	return true
}
