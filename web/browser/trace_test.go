package browser_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/web/browser"
)

// burstyLog has two requests a second, and six in its middle third. Its times are seconds.
func burstyLog(timeColumn string, requests int) string {
	var log strings.Builder
	log.WriteString(timeColumn + ",prompt,input_length,output_length\n")
	seconds := 0.0
	for i := range requests {
		fmt.Fprintf(&log, "%.2f,a secret,%d,%d\n", seconds, 200+i*37%3000, 20+i*13%300)
		if seconds += 0.5; 3*i/requests == 1 {
			seconds -= 1.0 / 3
		}
	}
	return log.String()
}

func TestATraceIsReplayedAndItsSummaryIsShared(t *testing.T) {
	page := browser.Open(t, "concurrency=7")
	page.Drop(".figures", map[string]string{"log.csv": burstyLog("timestamp", 3000)})
	page.Wants("seconds or milliseconds?")
	page.Click("Seconds")
	page.Wants("3,000 requests over 19.4 min", "A link carries only its summary", "Over the trace")
	once := page.Metric("output_tps")
	page.Type("trace_speed", "2")
	if twice := page.Metric("output_tps"); math.Abs(twice/once-2) > 0.05 || page.Count(".timeline .chart") != 3 {
		t.Errorf("twice the speed gives %g tokens a second, after %g", twice, once)
	}

	page.Click("Plan")
	page.ClickOn(`.offer a[data-link]:not([data-link*="view="])`)
	page.Wants("Over the trace")
	wantValue(t, page, "trace_speed", "2")

	page.Reload()
	wantValue(t, page, "rate", "5.14")
	if link := page.Link(); strings.Contains(link, "secret") || page.Count(".timeline") != 0 {
		t.Errorf("the trace is still there, at %s", link)
	}
}

func TestBackAndEditsLeaveATraceAndReturnToIt(t *testing.T) {
	page := browser.Open(t, "concurrency=7")
	page.Drop(".figures", map[string]string{"log.txt": burstyLog("time_s", 300)})
	page.Wants("Over the trace")
	page.Back()
	wantValue(t, page, "concurrency", "7")
	page.Forward()
	page.Click("Edit the summary")
	page.Type("rate", "1")
	page.Click("Replay log.txt")
	page.Wants("Over the trace")

	page.Drop("[data-drop=trace-drop]", map[string]string{"other.csv": "time_s,input_tokens\n1,2\n"})
	page.Wants("Could not use other.csv: the trace has no column for the answer's tokens", "Over the trace")
}

func TestALongTraceCanBeCancelled(t *testing.T) {
	for _, stage := range []string{"Reading", "Replaying"} {
		page := browser.Open(t, "concurrency=7")
		page.Do(`new MutationObserver(() => {
			const status = document.querySelector(".trace-status");
			if (status?.textContent.includes(%s)) setTimeout(() => status.querySelector("button")?.click());
		}).observe(document.body, { childList: true, subtree: true, characterData: true })`, stage)
		page.Drop(".figures", map[string]string{"log.csv": burstyLog("time_s", 40_000)})
		if page.Count(".timeline, .trace-status") != 0 || (page.Value("concurrency") == "7") != (stage == "Reading") {
			t.Errorf("cancelled while %s, the page is at %s", stage, page.Link())
		}
	}
}

func TestTheModelsThatFitOpenTheirEstimates(t *testing.T) {
	page := browser.Open(t, "view=models&gpu=rtx-3090")
	page.Type("gpus", "2")
	page.Wants("What fits 2 × ")
	page.Click("Llama 3.3 70B")
	wantValue(t, page, "weights", "int4")
	wantValue(t, page, "gpu", "rtx-3090")
	page.Metric("tpot_ms")
}
