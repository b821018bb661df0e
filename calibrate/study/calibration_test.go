package study

import (
	"slices"
	"testing"
)

func TestCalibratingOnThreeRuns(t *testing.T) {
	gains, err := Gains(validated(t)[ByDeployment])
	if err != nil {
		t.Fatal(err)
	}
	share := func(among []Gain, holds func(Gain) bool) float64 {
		return float64(len(slices.DeleteFunc(slices.Clone(among), func(g Gain) bool { return !holds(g) }))) / float64(len(among))
	}
	farOff := slices.DeleteFunc(slices.Clone(gains), func(g Gain) bool { return g.Before <= 10 })
	covered := 0.0
	for _, g := range gains {
		covered += g.Covered / 100 / float64(len(gains))
	}
	for _, check := range []struct {
		what       string
		got, least float64
	}{
		{"helped, or left within half a point", share(gains, Gain.Harmless), 0.9},
		{"helped", share(gains, func(g Gain) bool { return g.After < g.Before }), 0.5},
		// These two guard what is reached. Three runs remove a bias, and most of the error that is left is scatter.
		{"halved, or brought under 2.5%", share(gains, Gain.Enough), 0.15},
		{"halved from over 10%", share(farOff, func(g Gain) bool { return g.After <= g.Before/2 }), 0.2},
		{"not refused", share(gains, func(g Gain) bool { return !g.Refused }), 0.9},
		{"latencies inside their calibrated range", covered, 0.75},
	} {
		if t.Logf("%s: %.2f", check.what, check.got); check.got < check.least {
			t.Errorf("%s: %.2f of %d deployments, under %.2f", check.what, check.got, len(gains), check.least)
		}
	}
}
