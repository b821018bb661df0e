package calc

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/engine"
)

func TestSpeculationThatCannotRunNamesAFixThatWorks(t *testing.T) {
	for fragment, want := range map[string]string{
		"speculation=mtp":                                      "speculation: Llama 3.1 8B has no multi-token prediction layers",
		"speculation=draft":                                    "draft_model: name the model",
		"speculation=draft&draft_model=qwen3-0.6b":             "draft_model: its vocabulary",
		"speculation=ngram&draft_model=llama-3.2-1b":           "draft_model: ngram uses no other model",
		"speculation=eagle&draft_tokens=2&accepted_tokens=3.5": "accepted_tokens: a step yields at most its 2 drafts and one token more",
		"draft_tokens=2":                                       "draft_tokens: speculation is off",
		"draft_model=llama-3.2-1b&accepted_tokens=2":           "draft_model: speculation is off; set speculation to draft",
	} {
		s := link(t, fragment)
		_, err := Predict(s)
		refusal, ok := errors.AsType[*FieldError](err)
		if !ok || !strings.Contains(err.Error(), want) || len(refusal.Fixes) == 0 {
			t.Errorf("%s: got %v, want %s", fragment, err, want)
			continue
		}
		for _, fix := range refusal.Fixes {
			fixed, _ := s.With(fix...)
			if _, err := Predict(fixed); err != nil {
				t.Errorf("%s with %s: %v", fragment, fix, err)
			}
		}
	}
}

func TestAnAssumedYieldIsSaidAndAGivenOneIsKept(t *testing.T) {
	assumes := func(r Result) bool {
		return slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "is assumed to yield") })
	}
	if assumed := predict(t, "speculation=eagle"); !assumes(assumed) {
		t.Errorf("notes: %q", assumed.Notes)
	}
	if given := predict(t, "speculation=eagle&accepted_tokens=2"); assumes(given) {
		t.Errorf("notes: %q", given.Notes)
	}
	if s, _ := new(Calculator).Resolve(link(t, "speculation=ngram&accepted_tokens=5.5")); s.DraftTokens != 5 || s.AcceptedTokens != 5.5 {
		t.Errorf("a yield of 5.5 resolves to %d drafts and %v", s.DraftTokens, s.AcceptedTokens)
	}
}

func TestEachFurtherDraftYieldsLess(t *testing.T) {
	for _, method := range engine.Speculations() {
		a, lastGain := acceptanceOf(method), 1.0
		for drafts := 1; drafts <= 8; drafts++ {
			gain := a.Tokens(drafts) - a.Tokens(drafts-1)
			if gain <= 0 || gain >= lastGain {
				t.Errorf("%s: draft %d adds %v tokens, after %v", method, drafts, gain, lastGain)
			}
			lastGain = gain
		}
	}
}
