package names

import "testing"

func TestCanonical(t *testing.T) {
	for name, want := range map[string]string{
		"max_gpus": "max_gpus", "Max-GPUs": "max_gpus", " Max \u00a0GPUs ": "max_gpus", "--max-gpus": "max_gpus",
		"max__gpus": "max_gpus", "_max_gpus_": "max_gpus", "tp_": "tp", "": "", "TTFT (ms)": "ttft_(ms)",
	} {
		if got := Canonical(name); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", name, got, want)
		}
	}
}
