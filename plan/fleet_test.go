package plan_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/plan"
)

func wantNear(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestTheDefaultsGiveAPlanThatCanBeUsed(t *testing.T) {
	p := planOf(t, `{"model": "llama-3.3-70b", "concurrency": 200}`)
	if first := p.Targets[0]; first.Metric != "tpot_ms" || first.Limit != 50 || !first.Assumed {
		t.Errorf("the targets are %+v", p.Targets)
	}
	for i, o := range p.Offers {
		if chip, _ := gpu.Lookup(o.Fleet.GPU); !chip.CommonlyRented || o.Result.TPOTMs > 50 {
			t.Errorf("offered %s at %g ms a token", o.Fleet.Fragment(), o.Result.TPOTMs)
		}
		if i > 0 && o.Safe && !p.Offers[i-1].Safe && o.USDPerHour == p.Offers[i-1].USDPerHour {
			t.Errorf("offer %d is safe, and comes after a close call of the same cost", i+1)
		}
	}
	for _, id := range []string{"h100-sxm", "h200-sxm", "b200", "a100-sxm-80gb"} {
		if !slices.ContainsFunc(p.Shortlist(1), func(o *plan.Offer) bool { return o.Fleet.GPU == id }) {
			t.Errorf("the shortlist has no %s", id)
		}
	}
}

func TestOnlyAGoalWithNoTargetOnTokensAssumesOne(t *testing.T) {
	for goal, want := range map[string]bool{
		`{"rate": 2}`: true, `{"concurrency": 2, "max_ttft_ms": 500}`: true, `{"max_usd_per_month": 5000}`: true,
		`{}`: false, `{"batch": 5}`: false, `{"rate": 2, "max_itl_ms": 90}`: false, `{"rate": 2, "max_e2e_ms": 9000}`: false,
	} {
		search, err := decode[plan.Goal](t, goal).Start(new(calc.Calculator))
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.ContainsFunc(search.Plan().Targets, func(t plan.Target) bool { return t.Metric == "tpot_ms" }); got != want {
			t.Errorf("%s has the targets %+v", goal, search.Plan().Targets)
		}
	}
}

func TestABatchIsJudgedByItsLastRequestAndRankedByItsWholeCost(t *testing.T) {
	const job = `{"model": "qwen3-32b", "gpu_choices": "h100-sxm,a100-sxm-80gb", "batch": 100000, `
	for _, limit := range []string{`"max_e2e_ms": 7200000}`, `"deadline_hours": 2}`, `"deadline_hours": 2, "max_e2e_ms": 1e9}`} {
		p := planOf(t, job+limit)
		for i, o := range p.Offers {
			if o.FinishHours > 2 || o.Replicas*o.Scenario.Batch < 100_000 || (i > 0 && o.TotalUSD < p.Offers[i-1].TotalUSD) {
				t.Errorf("%s: offer %d takes %g hours and $%g", limit, i+1, o.FinishHours, o.TotalUSD)
			}
			wantNear(t, "the total", o.TotalUSD, o.USDPerHour*o.Result.DurationMs/3.6e6, 1e-9)
		}
		wantNear(t, "input and output together", 0.1*(1024*p.Offers[0].USDPerMillionInputTokens+256*p.Offers[0].USDPerMillionOutputTokens), p.Offers[0].TotalUSD, 0.02)
		wantNear(t, "the time to finish", p.Offers[0].FinishHours*3600, 100_000/p.Offers[0].RequestRate, 0.02)
	}
}

func TestSparesAreAddedToWhatTheLoadNeeds(t *testing.T) {
	const goal = `{"model": "qwen3-32b", "gpu": "h100-sxm", "tp": 2, "pp": 1, "simple": true, "concurrency": 600`
	bare, spared := planOf(t, goal+`}`).Offers[0], planOf(t, goal+`, "spare_replicas": 2}`).Offers[0]
	if spared.Replicas != bare.Replicas+2 || spared.GPUs != bare.GPUs+4 || spared.Fleet.GPUs() != spared.GPUs || spared.Scenario != bare.Scenario {
		t.Errorf("%s became %s", bare.Fleet.Fragment(), spared.Fleet.Fragment())
	}
	wantNear(t, "the cost", spared.USDPerHour, bare.USDPerHour*float64(spared.GPUs)/float64(bare.GPUs), 1e-9)
}

func TestWholeNodesArePaidForAndFilled(t *testing.T) {
	for id, host := range map[string]int{"h100-sxm": 8, "gb200": 4} {
		for _, o := range planOf(t, `{"model": "qwen3-32b", "gpu": "`+id+`", "gpu_hour_usd": 2, "concurrency": 700, "whole_nodes": true, "spare_replicas": 1}`).Offers {
			if idle := o.GPUs - o.Fleet.GPUs(); o.GPUs%host != 0 || o.USDPerHour != 2*float64(o.GPUs) || idle < 0 || idle >= o.Fleet.Parallel().GPUs() {
				t.Errorf("%s rents %d GPUs for $%g", o.Fleet.Fragment(), o.GPUs, o.USDPerHour)
			}
		}
	}
}

func TestAMillionUsersNeedAThousandTimesTheGPUsOfAThousand(t *testing.T) {
	const goal = `{"gpu": "h100-sxm", "tp": 1, "pp": 1, "simple": true, "max_tpot_ms": 12, "think_s": 0.5, "concurrency": `
	small, large := planOf(t, goal+`1000}`).Offers[0], planOf(t, goal+`1000000}`).Offers[0]
	wantNear(t, "the fleet", float64(large.GPUs), 1000*float64(small.GPUs), 0.06)
}

func TestATargetOnTheGapBetweenTokensHoldsAtItsPercentile(t *testing.T) {
	const goal = `{"model": "qwen3-32b", "gpu": "h200-sxm", "input_tokens": 6000, "length_spread": 0.5, "concurrency": 64, "max_itl_ms": 70`
	for _, o := range planOf(t, goal+`}`).Offers {
		if o.Result.ITLP99Ms > 70 {
			t.Errorf("%s stalls for %g ms", o.Fleet.Fragment(), o.Result.ITLP99Ms)
		}
	}
	if p := planOf(t, goal+`, "percentile": 95}`); p.Offers[0].Result.ITLP95Ms > 70 || p.Targets[0].Metric != "ttft_p95_ms" {
		t.Errorf("at p95: %+v", p.Offers[0].Checks)
	}
}

func TestMoneyOverAMonth(t *testing.T) {
	day := strings.Repeat("1,", 12) + strings.Repeat("0.25,", 12)
	o := planOf(t, `{"gpu": "h100-sxm", "gpu_hour_usd": 2, "tp": 1, "pp": 1, "replicas": 8, "simple": true, "rate": 40, "input_tokens": 1000, "output_tokens": 250,
		"daily_load": "`+day+`", "api_input_usd": 0.1, "api_output_usd": 0.4}`).Offers[0]
	const month, requests = 8 * 2 * 730, 40 * 0.625 * 3600 * 730
	wantNear(t, "a month", o.USDPerMonth, month, 0)
	wantNear(t, "a month that follows the day", o.ScaledUSDPerMonth, month*(8+2)/16, 1e-9)
	wantNear(t, "input and output together", requests*(1000*o.USDPerMillionInputTokens+250*o.USDPerMillionOutputTokens)/1e6, month, 0.02)
	wantNear(t, "the API's bill", o.API.USD, requests*200/1e6, 0.02)
	wantNear(t, "the saving", o.API.SavingUSD, o.API.USD-month, 1e-9)
	wantNear(t, "the break-even", o.API.BreakEvenTokens, month/200e-6*1250, 0.02)
	if o.USDPerMillionInputTokens <= 0 || o.USDPerMillionInputTokens >= o.USDPerMillionOutputTokens {
		t.Errorf("input costs $%g and output $%g", o.USDPerMillionInputTokens, o.USDPerMillionOutputTokens)
	}
}

func TestABudgetBuysTheMostLoad(t *testing.T) {
	const goal = `{"model": "qwen3-32b", "gpu_choices": "h100-sxm,h200-sxm,b200", "simple": true, `
	p := planOf(t, goal+`"max_usd_per_month": 30000}`)
	for i, o := range p.Offers {
		if o.USDPerMonth > 30_000 || (i > 0 && o.OutputTPS > p.Offers[i-1].OutputTPS) {
			t.Errorf("offer %d gives %g tokens a second for $%g", i+1, o.OutputTPS, o.USDPerMonth)
		}
	}
	for share, affordable := range map[float64]bool{1: true, 1.3: false} {
		again := decode[plan.Goal](t, goal+`"max_usd_per_month": 30000}`)
		again.Scenario.Concurrency = int(share * float64(p.Offers[0].Fleet.Concurrency))
		if q, err := again.Run(new(calc.Calculator)); err != nil || (len(q.Offers) > 0) != affordable {
			t.Errorf("%d users have %d offers (%v)", again.Scenario.Concurrency, len(q.Offers), err)
		}
	}
}

func TestAHopelessGoalIsGivenUpQuickly(t *testing.T) {
	p := planOf(t, `{"model": "qwen3-0.6b", "gpu": "h200-sxm", "gpu_choices": "h200-sxm", "simple": true, "rate": 7, "input_tokens": 30000, "input_p99": 40000, "percentile": 50, "max_ttft_ms": 3}`)
	if len(p.Offers) > 0 || p.Predictions > 300 {
		t.Errorf("%d offers from %d predictions", len(p.Offers), p.Predictions)
	}
}

func TestEveryRemedyGivesThePlanThatItPromises(t *testing.T) {
	for _, test := range []struct{ goal, want, not string }{
		{`{"model": "llama-3.3-70b", "gpu": "h100-sxm", "max_gpus": 1, "concurrency": 2}`, "Lift the budget", "Accept"},
		{`{"model": "llama-3.3-70b", "gpu": "h200-sxm", "max_gpus": 1, "concurrency": 2}`, "Allow FP8", "Leave"},
		{`{"model": "llama-3.3-70b", "gpu": "a100-sxm-80gb", "max_gpus": 4096, "rate": 5, "max_tpot_ms": 2}`, "Accept", "Lift the budget"},
		{`{"model": "qwen3-32b", "gpu": "h100-sxm", "tp": 1, "pp": 1, "concurrency": 8, "max_tpot_ms": 15}`, "choose the layout", "Lift"},
		{`{"model": "llama-3.3-70b", "weights": "int4", "gpu": "rtx-3090", "max_gpus": 2, "concurrency": 1, "max_tpot_ms": 40}`, "more of the memory", "Leave"},
		{`{"gpu": "mi300x", "engine": "trtllm", "concurrency": 8}`, "Use vLLM", "Allow"},
		{`{"gpu": "h100-sxm", "max_gpus": 1, "batch": 100000, "deadline_hours": 0.5}`, "as the time to finish", "Leave"},
	} {
		p := planOf(t, test.goal)
		var labels []string
		for _, remedy := range p.Remedies {
			labels = append(labels, remedy.Label)
			goal := decode[plan.Goal](t, test.goal)
			for _, change := range remedy.Changes {
				if err := goal.Set(change.Field, change.Value); err != nil {
					t.Fatal(err)
				}
			}
			if q, err := goal.Run(new(calc.Calculator)); err != nil || len(q.Offers) == 0 || q.Offers[0].USDPerHour > remedy.Offer.USDPerHour {
				t.Errorf("%s: %q promises $%g, and gives %d offers (%v)", test.goal, remedy.Label, remedy.Offer.USDPerHour, len(q.Offers), err)
			}
		}
		if all := strings.Join(labels, "; "); !strings.Contains(all, test.want) || strings.Contains(all, test.not) {
			t.Errorf("%s: the remedies are %q", test.goal, all)
		}
		if p.Closest != nil && p.Closest.GPUs > 512 {
			t.Errorf("%s: %d GPUs are called the closest", test.goal, p.Closest.GPUs)
		}
	}
}
