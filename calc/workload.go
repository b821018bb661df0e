package calc

import (
	"cmp"
	"slices"
	"sync"

	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// A Workload is a typical kind of traffic, from public figures.
type Workload struct {
	ID           string  `csv:"id"`
	InputTokens  int     `csv:"input_tokens"`
	InputP99     int     `csv:"input_p99"`
	OutputTokens int     `csv:"output_tokens"`
	OutputP99    int     `csv:"output_p99"`
	Turns        int     `csv:"turns"`
	TurnTokens   int     `csv:"turn_tokens"`
	ThinkS       float64 `csv:"think_s"`
	Source       string  `csv:"source"`
	Assumed      string  `csv:"assumed"` // what the source does not give
}

var workloads = sync.OnceValue(func() []Workload { return embeddata.Rows[Workload]("workloads.csv") })

// Workloads lists the values of the workload field.
func Workloads() []Workload { return slices.Clone(workloads()) }

func workloadIDs() (ids []string) {
	for _, w := range workloads() {
		ids = append(ids, w.ID)
	}
	return ids
}

// fillWorkload replaces the name of a workload by its figures, where none is set.
// A tail keeps its shape if the mean is the user's.
func (u *setup) fillWorkload() {
	i := slices.IndexFunc(workloads(), func(w Workload) bool { return w.ID == u.Workload })
	if i < 0 {
		return
	}
	w := &workloads()[i]
	u.Workload = ""
	if u.Trace != nil {
		return
	}
	u.InputTokens, u.OutputTokens = cmp.Or(u.InputTokens, u.CachedTokens+w.InputTokens), cmp.Or(u.OutputTokens, w.OutputTokens)
	if u.LengthSpread == 0 {
		u.InputP99 = cmp.Or(u.InputP99, likeTail(u.InputTokens, u.CachedTokens, w.InputTokens, w.InputP99))
		u.OutputP99 = cmp.Or(u.OutputP99, likeTail(u.OutputTokens, 0, w.OutputTokens, w.OutputP99))
	}
	if u.Batch > 0 && u.Turns == 0 && w.Turns > 1 && u.TurnTokens == 0 {
		u.note("A batch has no users to come back, so each request is a conversation's first.")
	} else {
		u.Turns, u.TurnTokens, u.ThinkS = cmp.Or(u.Turns, w.Turns), cmp.Or(u.TurnTokens, w.TurnTokens), cmp.Or(u.ThinkS, w.ThinkS)
	}
	if w.Assumed == "" {
		u.note("The %s workload follows %s.", w.ID, w.Source)
	} else {
		u.note("The %s workload follows %s. Assumed: %s.", w.ID, w.Source, w.Assumed)
	}
}

// likeTail is the p99 of a length whose part after a fixed start has another's shape.
func likeTail(mean, fixed, likeMean, likeP99 int) int {
	if mean-fixed <= 1 {
		return 0
	}
	return min(fixed+int(float64(mean-fixed)*float64(likeP99)/float64(likeMean)), maxTokens)
}
