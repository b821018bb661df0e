package digits

import "testing"

func TestGroupedIsUndoneByUngrouped(t *testing.T) {
	for plain, want := range map[string]string{"999": "999", "1000": "1,000", "1234567.8912": "1,234,567.8912"} {
		got := Grouped(plain)
		if back, ok := Ungrouped(got); got != want || back != plain || !ok {
			t.Errorf("%s gives %s, and that %s, %v; want %s", plain, got, back, ok, want)
		}
	}
	if got := Grouped("-123456"); got != "-123,456" {
		t.Errorf("a negative number gives %s", got)
	}
}

func TestRound(t *testing.T) {
	for x, want := range map[float64]float64{0: 0, 0.1 + 0.2: 0.3, 999.6: 1000, -12_345: -12_300, 1.2349e-9: 1.23e-9} {
		if got := Round(x, 3); got != want {
			t.Errorf("%v gives %v, want %v", x, got, want)
		}
	}
}

func TestSignedPercent(t *testing.T) {
	for percent, want := range map[float64]string{-0.4: "0%", 0.5: "0%", 0.6: "+1%", -12.3: "-12%"} {
		if got := SignedPercent(percent); got != want {
			t.Errorf("%v gives %q, want %q", percent, got, want)
		}
	}
}
