package browser

import (
	"encoding/json"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/tracing"
	"github.com/chromedp/chromedp"
)

// LongestHoldMs runs an action, and returns the most processor time that one task
// of a page took meanwhile. Unlike the time that passes, it hardly depends on what
// else the machine is doing.
func (p *Page) LongestHoldMs(action func()) float64 {
	p.tb.Helper()
	type thread struct{ PID, TID int }
	var (
		mu        sync.Mutex
		longestUs = map[thread]float64{}
		isPage    = map[thread]bool{}
		complete  = make(chan struct{}, 1)
	)
	p.check(chromedp.Listen(p.ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *tracing.EventTracingComplete:
			select {
			case complete <- struct{}{}:
			default:
			}
		case *tracing.EventDataCollected:
			for _, text := range e.Value {
				var task struct {
					thread
					TDur float64
					Args struct{ Name any }
				}
				if json.Unmarshal(text, &task) == nil {
					longestUs[task.thread] = max(longestUs[task.thread], task.TDur)
					isPage[task.thread] = isPage[task.thread] || task.Args.Name == "CrRendererMain"
				}
			}
		}
	}))
	Call(p, tracing.Start, tracing.StartParams{TraceConfig: &tracing.TraceConfig{IncludedCategories: []string{"disabled-by-default-devtools.timeline"}, ExcludedCategories: []string{"*"}}})
	action()
	Call(p, tracing.End, cdp.Empty{})
	<-complete

	mu.Lock()
	defer mu.Unlock()
	ms := 0.0
	for t, us := range longestUs {
		if isPage[t] {
			ms = max(ms, us/1000)
		}
	}
	return ms
}
