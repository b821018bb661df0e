package calc

import (
	"cmp"
	"strings"
)

func (u *setup) checkLoad() error {
	var given []string
	for i, load := range []float64{float64(u.Concurrency), u.Rate, float64(u.Batch)} {
		if load > 0 {
			given = append(given, LoadFields()[i])
		}
	}
	switch {
	case len(given) == 0:
		u.Concurrency = 1
	case len(given) > 1:
		return fieldErrorf(given[1], "the load is one of concurrency, rate and batch, but %s are set; keep one", strings.Join(given, " and "))
	case u.Batch > 0 && u.Requests > 0 && u.Requests != u.Batch:
		return fieldErrorf("requests", "a batch is sent once, so it has %d requests, not %d; leave requests empty", u.Batch, u.Requests).
			offer("requests", u.Batch)
	}
	return nil
}

func (u *setup) checkLengths() error {
	if u.CachedTokens > u.InputTokens {
		return fieldErrorf("cached_tokens", "the cached prefix is part of the input, so it can be at most %d tokens", u.InputTokens).
			offer("cached_tokens", u.InputTokens)
	}
	longest := u.workload().LongestTokens()
	if u.MaxModelLen = cmp.Or(u.MaxModelLen, longest); u.MaxModelLen < longest {
		return fieldErrorf("max_model_len", "the engine would reject the longest request, of %d tokens; raise it to that", longest).
			offer("max_model_len", longest)
	}
	return nil
}
