package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
)

// twoASecond is a log in GuideLLM's seconds, whose last request failed.
func twoASecond() string {
	var log strings.Builder
	for i := range 200 {
		fmt.Fprintf(&log, `{"timestamp": %g, "input_length": %d, "output_length": %d}`+"\n", float64(i)/2, 100+i, min(199-i, 20))
	}
	return log.String()
}

func TestATraceIsReplayedAtASpeed(t *testing.T) {
	got := jsonLines[calc.Result](t, succeed(t, "predict --trace - --trace-unit s --trace-speed 3 --format json", twoASecond()))[0]
	if math.Abs(got.RequestRate-6) > 0.1 || !strings.Contains(strings.Join(got.Notes, " "), "1 of the trace's 200 rows have no output") {
		t.Errorf("got %g requests a second, with notes %q", got.RequestRate, got.Notes)
	}
	for _, command := range []string{"plan --gpu h100-sxm", "sweep --values 1,2"} {
		succeed(t, command+" --trace - --trace-unit s", twoASecond())
	}
	for line, want := range map[string]string{
		"predict --trace -":                         "could be seconds (2 requests a second for 99 s) or milliseconds",
		"predict --trace - --trace-unit s --rate 4": "rate: the trace gives the load",
		"plan --trace - --trace-unit min":           `"min" is no unit of time`,
	} {
		if got := execute(line, twoASecond()); !strings.Contains(got.err, want) {
			t.Errorf("%s: got %q, want %q", line, got.err, want)
		}
	}
}

func TestModelsThatFitCanBePredicted(t *testing.T) {
	fits := jsonLines[modelFit](t, succeed(t, "model --gpu rtx-3090 --gpus 2 --format json llama-3.3-70b qwen3-8b deepseek-v3", ""))
	if len(fits) != 2 || fits[0].Model != "llama-3.3-70b" || !fits[0].Quantised || fits[1].Quantised {
		t.Fatalf("got %+v", fits)
	}
	for _, fit := range fits {
		line := fmt.Sprintf("predict --gpu rtx-3090 --format json --model %s --weights %s --tp %d --pp %d --max-model-len %d --max-seqs %d --memory-utilization %g",
			fit.Model, fit.Weights, fit.TP, fit.PP, fit.MaxModelLen, fit.MaxSeqs, fit.MemoryUtilization)
		if got := jsonLines[calc.Result](t, succeed(t, line, ""))[0]; got.UserTPS != fit.UserTPS {
			t.Errorf("%s gives %g tokens a second, want %g", line, got.UserTPS, fit.UserTPS)
		}
	}
}
