package model

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/gocarina/gocsv"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

func referenceFile(t *testing.T, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(refdata.Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func referenceRows[Row any](t *testing.T, elem ...string) (rows []Row) {
	t.Helper()
	if err := gocsv.UnmarshalBytes(referenceFile(t, elem...), &rows); err != nil || len(rows) == 0 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	return rows
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("%s = %.10g, want %.10g (off by %+.3f%%)", what, got, want, 100*(got/want-1))
	}
}

type expectedSizes struct {
	File     string  `csv:"file"`
	Type     string  `csv:"model_type"`
	Total    float64 `csv:"total_params"`
	Active   float64 `csv:"active_params"`
	PerToken float64 `csv:"kv_bytes_per_token_bf16"`
	At32k    float64 `csv:"kv_bytes_at_32k_bf16"`
	Weights  string  `csv:"weights"`
	Method   string  `csv:"method"`
}

func TestPublishedConfigs(t *testing.T) {
	const paramsTolerance = 0.0001
	for _, want := range referenceRows[expectedSizes](t, "models", "expected.csv") {
		t.Run(want.File, func(t *testing.T) {
			m, err := Parse(referenceFile(t, "models", want.File))
			if want.Method == "refuse" {
				if err == nil || !strings.Contains(err.Error(), want.Type) {
					t.Errorf("got %v, want a refusal that names %s", err, want.Type)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			within(t, "total parameters", float64(m.TotalParams()), want.Total, paramsTolerance)
			within(t, "active parameters", float64(m.ActiveParams()), want.Active, paramsTolerance)
			within(t, "KV bytes a token", m.KVBytesPerToken(gpu.BF16), want.PerToken, 0)
			within(t, "KV bytes at 32k", m.KVBytes(32768, gpu.BF16), want.At32k, 0)
			if weights := strings.TrimSuffix(string(m.Weights), "_block"); weights != want.Weights || m.Type != want.Type {
				t.Errorf("got %s in %s, want %s in %s", m.Type, m.Weights, want.Type, want.Weights)
			}
			if notes := strings.Join(m.Notes, " "); containsAny(notes, "understood", "not known", "does not match") {
				t.Errorf("needless note: %s", notes)
			}
			checkRoundTrip(t, m)
		})
	}
}

func TestPresetsMatchPublishedConfigs(t *testing.T) {
	matched := 0
	for _, row := range referenceRows[expectedSizes](t, "models", "expected.csv") {
		preset, err := Preset(strings.Replace(strings.TrimSuffix(row.File, ".json"), "--", "/", 1))
		if err != nil {
			continue
		}
		matched++
		t.Run(row.File, func(t *testing.T) {
			published := parse(t, string(referenceFile(t, "models", row.File)))
			// In the published config's precision, since some declare theirs in a second file.
			loaded := func(m *Model) float64 { return m.WeightBytes(m.Stages(Parallel{})[0], published.ServedWeights()) }
			within(t, "total parameters", float64(preset.TotalParams()), row.Total, 0.0001)
			within(t, "active parameters", float64(preset.ActiveParams()), row.Active, 0.0001)
			within(t, "KV bytes at 16k", preset.KVBytes(16384, gpu.BF16), published.KVBytes(16384, gpu.BF16), 0)
			within(t, "state bytes", preset.StateBytes(), published.StateBytes(), 0)
			within(t, "weight bytes", loaded(preset), loaded(published), 0.002)
		})
	}
	if matched < 40 {
		t.Errorf("only %d presets have a published config", matched)
	}
}

func TestWeightsMatchVLLM(t *testing.T) {
	type startUp struct {
		Model   string        `csv:"model"`
		Weights gpu.Precision `csv:"weights"`
		TP      int           `csv:"tp"`
		PP      int           `csv:"pp"`
		GiB     float64       `csv:"weights_gib"`
	}
	for _, want := range referenceRows[startUp](t, "measurements", "memory", "cases.csv") {
		m := preset(t, want.Model)
		got := m.WeightBytes(m.Stages(Parallel{TP: want.TP, PP: want.PP})[0], want.Weights) / (1 << 30)
		t.Logf("%+v: %.2f GiB, off by %+.2f%%", want, got, 100*(got/want.GiB-1))
		within(t, want.Model, got, want.GiB, 0.02)
	}
}

func TestEveryMeasuredModelIsAPreset(t *testing.T) {
	type run struct {
		Model       string `csv:"model"`
		TP          int    `csv:"tp"`
		DP          int    `csv:"dp"`
		Draft       string `csv:"draft_model"`
		Speculation string `csv:"speculation"`
		PP          int    `csv:"pp"`
		EP          int    `csv:"ep"`
	}
	runs := referenceRows[run](t, "measurements", "serving", "cases.csv")
	for _, r := range append(runs, referenceRows[run](t, "measurements", "serving", "extended.csv")...) {
		m := preset(t, r.Model)
		if err := m.Check(Parallel{TP: r.TP, DP: r.DP, PP: r.PP, EP: r.EP}); err != nil {
			t.Errorf("%+v: %v", r, err)
		}
		if r.Draft != "" {
			preset(t, r.Draft)
		}
		if r.Speculation == "mtp" && m.MTP() == nil {
			t.Errorf("%s has no MTP module", r.Model)
		}
	}
}
