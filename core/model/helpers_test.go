package model

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(tb testing.TB, config string) *Model {
	tb.Helper()
	m, err := Parse([]byte(config))
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func preset(tb testing.TB, name string) *Model {
	tb.Helper()
	m, err := Preset(name)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// checkRoundTrip holds Config to its promise.
func checkRoundTrip(t *testing.T, m *Model) {
	t.Helper()
	again, err := Parse(m.Config())
	if err != nil {
		t.Fatalf("%s: %v", m.Config(), err)
	}
	if diff := cmp.Diff(m, again, cmp.AllowUnexported(Model{}, scheme{}, Group{}, Attention{}, DeltaNet{}, MLP{}, Experts{})); diff != "" {
		t.Errorf("%s parses to another model (-want +got):\n%s", m.Config(), diff)
	}
}
