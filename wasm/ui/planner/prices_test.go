package planner

import (
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/uitest"
)

func wantCost(t *testing.T, s *uitest.Screen, usd float64) {
	t.Helper()
	if got := s.Metric("usd_per_hour"); got != usd {
		t.Errorf("%s costs $%g, not $%g", s.Link(), got, usd)
	}
}

func wantPrice(t *testing.T, s *uitest.Screen, input, text string) {
	t.Helper()
	if got := s.Value(input); got != text {
		t.Errorf("%s has %s %q, not %q", s.Link(), input, got, text)
	}
}

func TestAMistypedPriceCostsNoOther(t *testing.T) {
	s := open(t, "concurrency=4&gpu_choices=h100-sxm,h200-sxm,b200")
	s.Wants("3 assumed")
	s.Type("price-h200-sxm", "$0,75")
	for _, typo := range []string{"cheap", "1,500", "2,,5", "h100-sxm=1"} {
		s.Type("price-b200", typo)
		s.Wants("No plan", "B200: ")
		s.Click("Estimate")
		s.Wants("First token")
		s.Click("Plan")
		s.Click("Clear this price")
		wantCost(t, s, 0.75)
	}
}

func TestAPriceStaysWithItsGPUInEveryView(t *testing.T) {
	s := open(t, "concurrency=4&gpu=b200&gpu_hour_usd=9&gpu_choices=h100-sxm,b200")
	wantCost(t, s, calc.PriceOf("h100-sxm").GPUHourUSD)
	s.Type("price-h100-sxm", "2")
	s.Click("Open in Estimate")
	wantPrice(t, s, "gpu_hour_usd", "2")
	s.Type("gpu_hour_usd", "2.25")
	for _, row := range [][2]string{{"l40s", ""}, {"b200", "9"}, {"h100-sxm", "2.25"}} {
		s.Type("gpu", row[0])
		wantPrice(t, s, "gpu_hour_usd", row[1])
	}
	s.Click("Plan")
	wantCost(t, s, 2.25)
	wantPrice(t, s, "price-b200", "9")
	s.Click("The most from 8 H100s")
	wantPrice(t, s, "price-h100-sxm", "2.25")
}

func TestTheLoadSurvivesAVisitToAnOffer(t *testing.T) {
	s := open(t, "model=llama-3.3-70b&concurrency=200&max_tpot_ms=40&gpu_choices=h100-sxm")
	usd := s.Metric("usd_per_hour")
	s.Click("Open in Estimate")
	s.Click("Plan")
	wantCost(t, s, usd)
}
