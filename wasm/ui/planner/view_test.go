package planner

import (
	"net/url"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/plan"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/estimate"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

func open(tb testing.TB, link string) *uitest.Screen {
	tb.Helper()
	return uitest.Open(tb, "view=plan&"+link, new(estimate.View), new(View))
}

func TestEveryExampleHasAnOffer(t *testing.T) {
	for _, example := range examples {
		s := open(t, "concurrency=1")
		s.Click(example.Label)
		s.Wants("Cheapest", "vllm serve", "Pareto front")
		s.Lacks("so far", "The rest is shown")
	}
}

func TestTheLayoutOfAnEstimateIsNotHeld(t *testing.T) {
	s := open(t, "gpu=l4&tp=8&max_batch_tokens=64&concurrency=4&gpu_choices=h100-sxm")
	s.Wants("1 × H100 SXM", "--max-num-batched-tokens 8192")
}

func TestChoosingAnOffer(t *testing.T) {
	s := open(t, "concurrency=4&gpu_choices=h100-sxm")
	cheapest := s.Metric("usd_per_hour")
	s.Click("2 × H100 SXM")
	s.Wants("Offer 2, 100% dearer")
	if got := s.Metric("usd_per_hour"); got != 2*cheapest {
		t.Errorf("two GPUs cost $%g, and one $%g", got, cheapest)
	}
	tpot := s.Metric("tpot_ms")
	if s.Click("Open in Estimate"); strings.Contains(s.Link(), "view=") || s.Metric("tpot_ms") != tpot {
		t.Errorf("%s gives %g ms, and the offer %g ms", s.Link(), s.Metric("tpot_ms"), tpot)
	}
}

func TestACustomGPUNeedsNoPriceUntilItIsCompared(t *testing.T) {
	s := open(t, "concurrency=4&gpu="+url.QueryEscape(`{"bf16_tflops":500,"bandwidth_gbps":2000,"memory_gib":48}`))
	s.Wants("Cheapest 1 × Custom")
	s.Click("B200")
	s.Wants("has no price to compare")
	s.Type("price-custom", "2")
	s.Wants("Cheapest 1 × Custom", "1 × B200")
}

func TestLeavingRoomForError(t *testing.T) {
	s := open(t, "model=qwen3-32b&max_tpot_ms=30&gpu_choices=h100-sxm")
	s.Wants("A close call")
	tight := s.Metric("tpot_ms")
	s.Click("Leave room for error")
	if s.Lacks("A close call"); s.Metric("tpot_ms") >= tight {
		t.Errorf("%g ms with room, and %g ms without", s.Metric("tpot_ms"), tight)
	}
}

func TestNoPlanOffersAWayOn(t *testing.T) {
	s := open(t, "model=llama-3.3-70b&concurrency=200&max_tpot_ms=30&max_gpus=2&gpu_choices=h200-sxm")
	s.Wants("No plan", "Closest is 2 × H200 SXM", "target 30.0 ms")
	s.Click("Lift the budget")
	s.Wants("Cheapest")
}

func TestKindsOfLoad(t *testing.T) {
	s := open(t, "concurrency=4&gpu_choices=h100-sxm")
	s.Click("Rate")
	s.Wants("--request-rate 10")
	s.Type("rate", "")
	s.Wants("Cheapest for each token")
	s.Type("rate", "3") // The input is still there.
	s.Click("Maximum")
	s.Wants("Cheapest for each token", "--max-concurrency")
	open(t, "batch=50&output_tokens=1&gpu_choices=l4").Wants("Cheapest for the batch", "Time to finish", "--num-prompts 50")
}

func TestAnElementOffersOnlyItsControls(t *testing.T) {
	options := ui.Options{Link: "view=plan&concurrency=4&gpu_choices=b200&controls=gpu", Embedded: true}
	s := uitest.Start(t, new(uitest.Host), options, new(estimate.Card), new(View))
	s.Wants("GPUs to try", "Latency at most", "1 × B200")
	s.Lacks("Load to serve", "Precisions to try", "Day and API", "Examples")
}

// BenchmarkFrame times the longest that the view holds the page: rendering all of it.
func BenchmarkFrame(b *testing.B) {
	for name, link := range map[string]string{
		"usual":       "model=llama-3.3-70b&concurrency=200&max_tpot_ms=40",
		"most_offers": "model=qwen3-30b-a3b&max_tpot_ms=30&gpu_choices=all&weights_choices=bf16,fp8&list=all",
	} {
		b.Run(name, func(b *testing.B) {
			s := open(b, link)
			for b.Loop() {
				s.App.HTML()
			}
		})
	}
}

func TestTheDayAndAnAPIPriceAPlanWithoutChangingIt(t *testing.T) {
	s := open(t, "model=qwen3-32b&rate=30&gpu_choices=h100-sxm&simple=true")
	usd := s.Metric("usd_per_hour")
	s.Lacks("Following the day", "Break-even")
	s.Type("daily_load", "office")
	s.Type("api_output_usd", "$0.60")
	s.Wants("Following the day", "41% of its peak", "The API", "Break-even", "your volume")
	s.Type("daily_load", plan.DayShapes()[1].Shares)
	s.Type("daily-shares", strings.Repeat("0.5,", 24))
	s.Wants("50% of its peak")
	s.Type("daily-shares", "")
	s.Wants("24 hours, not 0")
	s.Type("daily_load", "")
	s.Type("api_output_usd", "")
	s.Lacks("Following the day", "Break-even")
	wantCost(t, s, usd)
}

func TestADeadlineWaitsForItsBatch(t *testing.T) {
	s := open(t, "batch=200000&deadline_hours=1&daily_load=office&gpu_choices=h100-sxm")
	s.Wants("Finishes in", "target 60.0 min")
	s.Click("Users")
	s.Wants("Cheapest", "Following the day")
	if s.Click("Batch"); s.Value("deadline_hours") != "1" || s.Value("batch") != "200000" {
		t.Error(s.Link())
	}
}

func TestCalibratedGPUsAreMarked(t *testing.T) {
	const calibration = `{"version":1,"gpu":"h100-sxm","engine":"vllm","runs":3,"weights":1.1,"compute":1,"attention":1,"network":1,"step":1,"sequence":1,"launch":1,"front_end":1}`
	const question = "concurrency=4&gpu_choices=h100-sxm,b200"
	open(t, question).Lacks("calibrated")
	open(t, question+"&calibration="+url.QueryEscape(calibration)).Wants("H100 SXM calibrated", "B200 uncalibrated", "Only offers on the H100 SXM are calibrated")
}

func TestTheSummaryIsOfTheOfferInView(t *testing.T) {
	s := open(t, "concurrency=4&gpu_choices=h100-sxm,b200")
	s.Click("1 × B200")
	s.Click("One-page summary")
	s.Wants("Capacity plan for Llama 3.1 8B", "Choice 1 × B200", "Alternatives", "1 × H100 SXM")
	s.Click("Back to the plan")
	s.Wants("dearer than the cheapest")
}
