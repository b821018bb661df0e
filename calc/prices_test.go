package calc

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAPriceBelongsToItsGPU(t *testing.T) {
	for _, test := range []struct {
		scenario string
		usd      float64
		assumed  bool
	}{
		{`{"gpu": "b200", "prices": "H100-SXM = 2.1, b200=$4"}`, 4, false},
		{`{"gpu": "h100-sxm", "tp": 2, "prices": {"h100-sxm": 2.25, "b200": "$4"}}`, 4.5, false},
		{`{"gpu": "b200", "prices": "b200=4", "gpu_hour_usd": 3}`, 3, false},
		{`{"gpu": "l40s", "prices": "b200=4"}`, PriceOf("l40s").GPUHourUSD, true},
	} {
		var s, again Scenario
		if err := json.Unmarshal([]byte(test.scenario), &s); err != nil {
			t.Fatal(err)
		}
		if r, err := Predict(s); err != nil || r.USDPerHour != test.usd || r.PriceAssumed != test.assumed {
			t.Errorf("%s: $%g, assumed %t, %v", test.scenario, r.USDPerHour, r.PriceAssumed, err)
		}
		if text, _ := json.Marshal(s); json.Unmarshal(text, &again) != nil || again != s {
			t.Errorf("%s became %s", test.scenario, text)
		}
	}
}

func TestBadPrices(t *testing.T) {
	for prices, want := range map[Prices]string{
		"b200=4,l40s=cheap": `prices: l40s: "cheap" is not a number`,
		"b200=-1":           "prices: b200: -1 is out of range",
		"b200":              "b200=2.5",
		"z900=1":            "z900",
	} {
		if _, err := Predict(Scenario{Prices: prices}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", prices, err, want)
		}
	}
}
