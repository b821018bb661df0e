package calc

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/serving"
)

// cluster describes the deployment to the replay.
func (c *Calculator) cluster(e *estimate) (err error) {
	cluster := &e.cluster
	if cluster.Decode, e.deployment, err = c.pool(e.setup); err != nil {
		return err
	}
	cluster.FrontEnd, cluster.SetupMs, e.prefiller = e.frontEnd(), e.SetupMs, e.deployment
	switch e.Routing {
	case LeastLoadedRouting:
		cluster.Routing = serving.LeastLoaded
	case RoundRobinRouting:
		cluster.Routing = serving.RoundRobin
	}
	if p := e.prefill; p != nil {
		cluster.Prefill, e.prefiller, err = c.pool(p)
		cluster.Link = serving.Link{
			LatencyMs: e.spec.TransferMs(0), Send: p.transferMs(), Receive: e.transferMs(),
			ReservesFirst: e.spec.Engine.ReservesBeforePrefill, Streams: e.spec.Engine.StreamsCache,
		}
	}
	return err
}

func (c *Calculator) pool(u *setup) (serving.Pool, *roofline.Deployment, error) {
	deployment, err := c.compile(&u.spec)
	if err != nil {
		return serving.Pool{}, nil, err
	}
	e := &u.spec.Engine
	config := scheduler.Config{
		Stepper: deployment, Role: u.role, Ranks: u.DP, MaxSeqs: u.MaxSeqs, Cache: u.cache(),
		MaxBatchTokens: u.spec.MaxBatchTokens * u.PP, // Each stage has a step in hand.
		PrefillFirst:   e.PrefillFirst, Async: e.Async, ReservedOutput: e.ReservedOutput, BalanceSteps: e.BalanceSteps,
	}
	if u.role != engine.Prefill {
		config.DraftTokens, config.AcceptedTokens = u.DraftTokens, u.AcceptedTokens
	}
	if c.Steps != nil {
		config.Stepper = c.Steps(deployment)
	}
	return serving.Pool{Config: config, Replicas: u.Replicas, RanksInTurn: e.RoundRobinRanks}, deployment, nil
}

func (u *setup) frontEnd() serving.FrontEnd {
	if u.Offline {
		return serving.FrontEnd{}
	}
	o, scale := &u.spec.Overheads, u.calibration.FrontEnd
	return serving.FrontEnd{
		RequestMs: scale * o[engine.FrontEndRequestMs],
		TokenMs:   scale * o[engine.FrontEndTokenUs] / 1000,
		TransitMs: scale * o[engine.TransitMs],
		StreamMs:  scale * o[engine.DeliveryUs] / 1000,
	}
}

// cache describes the GPU whose cache fills first.
func (u *setup) cache() scheduler.Cache {
	_, m := u.memory()
	shared := m.SharedBytes(u.CachedTokens, u.MaxModelLen)
	afterPrefix := func(s scheduler.Size) scheduler.Size {
		s.SequenceBytes = orZero(s.SequenceBytes+s.TokenBytes*float64(u.CachedTokens)-shared, shared)
		return s
	}
	c := scheduler.Cache{
		Bytes: m.CacheGiB*roofline.GiB - shared, SharedTokens: u.CachedTokens, WindowTokens: float64(u.windowTokens()),
		Running: afterPrefix(u.size(m.SequenceBytes)),
	}
	c.Running.SequenceBytes += (c.Running.TokenBytes + c.Running.WindowTokenBytes) * float64(m.BlockTokens-1) / 2
	if u.converses() && m.RetainedBytes(u.MaxModelLen) > 0 {
		c.Retained = afterPrefix(u.size(m.RetainedBytes))
		if !u.gpu.UnifiedMemory {
			c.HostBytes, c.WritesThrough, c.ReloadMsPerByte = u.OffloadGiB*roofline.GiB, u.spec.Engine.OffloadsOnWrite, u.spec.ReloadMs(1)
		}
	}
	return c
}

// transferMs is how long a prompt's cache keeps one of the pool's links busy.
func (u *setup) transferMs() scheduler.Size {
	_, m := u.memory()
	return u.size(func(tokens int) float64 { return u.spec.TransferMs(m.TransferBytes(tokens)) - u.spec.TransferMs(0) })
}

// windowTokens is the model's sliding window, or 0 if no request fills one.
func (u *setup) windowTokens() int {
	if window := u.spec.Model.WindowTokens(); window < u.MaxModelLen {
		return window
	}
	return 0
}

// size turns a function of a sequence's length into two straight lines that meet at the window.
func (u *setup) size(of func(tokens int) float64) (s scheduler.Size) {
	window, start := u.windowTokens(), of(0)
	atWindow := of(window)
	s.SequenceBytes, s.TokenBytes = start, (of(u.MaxModelLen)-atWindow)/float64(u.MaxModelLen-window)
	if window > 0 {
		s.WindowTokenBytes = max(orZero((atWindow-start)/float64(window)-s.TokenBytes, s.TokenBytes), 0)
	}
	return s
}

// orZero drops what rounding leaves of a difference between numbers of some size.
func orZero(difference, size float64) float64 {
	if math.Abs(difference) < 1e-9*size {
		return 0
	}
	return difference
}
