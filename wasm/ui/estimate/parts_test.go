package estimate_test

import "testing"

func TestTheVerdictNamesTheCause(t *testing.T) {
	for link, want := range map[string]string{
		"workload=chat&concurrency=512":                                  "Histories are evicted before the user returns",
		"workload=chat&concurrency=16&replicas=4&routing=round_robin":    "The router sends turns away from their histories",
		"prefill_replicas=1&replicas=4&input_tokens=8000&concurrency=64": "The prefill replicas cannot keep up",
		"replicas=2&max_seqs=8&concurrency=64":                           "only 16 may run at once",
		"speculation=eagle&concurrency=1":                                "Speculation ends requests",
		"speculation=eagle&accepted_tokens=1.1&concurrency=64":           "Speculation loses at this load",
	} {
		open(t, link).Wants(want)
	}
}

func TestADeploymentIsDrawnWhereItHasParts(t *testing.T) {
	open(t, "concurrency=8").Lacks("The deployment")
	open(t, "concurrency=8&replicas=3&tp=2").Wants("The deployment 6 × H100 SXM 8 users", "Router sticky", "bottleneck 3 replicas of 2 GPUs: TP 2")
	open(t, "prefill_replicas=1&replicas=4&input_tokens=8000&concurrency=64").
		Wants("Prefill bottleneck 1 replica of 1 GPU", "Link", "Decode 4 replicas", "Transfer", "Memory of each decode GPU")
}

func TestAStepShowsDispatchWaitingAndDrafting(t *testing.T) {
	open(t, "model=qwen3-30b-a3b&dp=4&ep=4&speculation=eagle&concurrency=30&length_spread=0.5").
		Wants("Dispatch and combine", "Waiting for other ranks", "Drafting", "is assumed to yield")
}

func TestRealTrafficIsShownWhole(t *testing.T) {
	s := open(t, "workload=chat&concurrency=16")
	s.Wants("The chat workload follows", "How requests differ", "tokens, with history", "p95", "Front end", "Queue", "The cache spares")
	if s.Metric("cache_hit_rate") < 0.5 {
		t.Errorf("the hit rate is %g", s.Metric("cache_hit_rate"))
	}
	s.Click("Per GPU")
	s.Wants("Speed for a user, tok/s", "Throughput a GPU, tok/s")
}
