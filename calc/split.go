package calc

import (
	"errors"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/model"
)

func (u *setup) checkSplit() error {
	m := u.spec.Model
	if split, ok := errors.AsType[*model.SplitError](m.Check(u.spec.Parallel)); ok {
		err := fieldErrorf(split.Field, "%v", split)
		given := map[string]int{"tp": u.TP, "dp": u.DP, "pp": u.PP, "ep": u.EP}[split.Field]
		above, _ := slices.BinarySearch(split.Valid, given)
		for _, degree := range split.Valid[max(above-1, 0):min(above+1, len(split.Valid))] {
			err = err.offer(split.Field, degree)
		}
		return err
	}
	switch {
	case u.AttentionRank > m.Hidden:
		return fieldErrorf("attention_rank", "a rank is at most the model's width, %d", m.Hidden).offer("attention_rank", m.Hidden)
	case u.AttentionRank > 0 && !slices.ContainsFunc(m.Groups, hasQKV):
		return fieldErrorf("attention_rank", "the model has no plain QKV projection to reduce; leave it empty")
	}
	return nil
}

func hasQKV(g model.Group) bool { return g.Attention != nil }
