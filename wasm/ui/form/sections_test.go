package form_test

import "testing"

func TestAnInputShowsWhereItApplies(t *testing.T) {
	for name, link := range map[string]string{
		"dp": "model=qwen3-30b-a3b", "ep": "model=qwen3-30b-a3b", "routing": "replicas=2", "prefill_tp": "prefill_replicas=1",
		"prefill_dp": "prefill_replicas=1&model=qwen3-30b-a3b", "draft_tokens": "speculation=ngram", "draft_model": "speculation=draft",
		"turn_tokens": "turns=2", "offload_gib": "turns=2", "burstiness": "rate=1", "accepted_tokens": "accepted_tokens=2",
	} {
		if open(t, "concurrency=1").Shows(name) || !open(t, link).Shows(name) {
			t.Errorf("%s should show with %s, and not by default", name, link)
		}
	}
}

func TestAWorkloadIsOneClickAndLeavesTypedLengthsAlone(t *testing.T) {
	s := open(t, "input_tokens=777")
	s.Click("RAG")
	if s.Wants("Your own input."); field(t, s, "workload") != "rag" || s.Value("input_tokens") != "777" {
		t.Errorf("the link is %s", s.Link())
	}
	s.Click("Use the workload")
	if s.Lacks("Your own input."); s.Value("input_tokens") != "" {
		t.Errorf("the link is %s", s.Link())
	}
}

func TestAClosedSectionSaysWhatIsSet(t *testing.T) {
	open(t, "speculation=eagle&draft_tokens=2&turns=3&prefill_replicas=2").
		Wants("Speculation EAGLE, 2 draft tokens", "Traffic details 3 turns", "Separate prefill 2 prefill replicas")
}
