package calc

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/serving"
)

func (u *setup) workload() serving.Workload {
	return serving.Workload{
		Users: u.Concurrency, RatePerS: u.Rate, Batch: u.Batch, Requests: u.Requests,
		InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, CachedTokens: u.CachedTokens,
		LengthSpread: u.LengthSpread, EvenArrivals: u.Arrivals == EvenArrivals,
	}
}

func (u *setup) newServer(deployment *roofline.Deployment, tightest *roofline.Memory) serving.Server {
	e, o := &u.spec.Engine, &u.spec.Overheads
	server := serving.Server{
		Stepper:        deployment,
		MaxBatchTokens: u.spec.MaxBatchTokens * u.PP, // Each stage has a step in hand.
		MaxSeqs:        u.MaxSeqs,
		Cache:          u.cache(tightest),
		SetupMs:        u.SetupMs,
		PrefillFirst:   e.PrefillFirst,
		Async:          e.Async,
		ReservedOutput: e.ReservedOutput,
	}
	if scale := u.calibration.FrontEnd; !u.Offline {
		server.FrontEnd = serving.FrontEnd{
			RequestMs: scale * o[engine.FrontEndRequestMs],
			TokenMs:   scale * o[engine.FrontEndTokenUs] / 1000,
			TransitMs: scale * o[engine.TransitMs],
			StreamMs:  scale * o[engine.DeliveryUs] / 1000,
		}
	}
	return server
}

// cache gives the scheduler a straight line through a typical request's needs
// at its first and last token. Only a window that fills on the way bends them.
func (u *setup) cache(m *roofline.Memory) serving.Cache {
	first, last := m.SequenceBytes(u.InputTokens), m.SequenceBytes(u.InputTokens+u.OutputTokens)
	shared := m.SharedBytes(u.CachedTokens, u.InputTokens+u.OutputTokens)
	perToken := (last - first) / float64(u.OutputTokens)
	unfilledTokens := float64(m.BlockTokens-1) / 2
	return serving.Cache{
		Bytes:            m.CacheGiB*roofline.GiB - shared,
		BytesPerToken:    perToken,
		BytesPerSequence: first - shared + perToken*(unfilledTokens-float64(u.InputTokens-u.CachedTokens)),
	}
}
