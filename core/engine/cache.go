package engine

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/model"
)

// A windowRule is how an engine holds the layers that attend to a window.
type windowRule uint8

const (
	keepWindow windowRule = iota
	keepAll               // as if no layer slid
	windowPool            // they get a fixed share of the cache
)

// A stateRule is how an engine holds the states of recurrent layers.
type stateRule uint8

const (
	statePages      stateRule = iota // in the cache, beside the tokens
	statePool                        // in a fixed share of the memory
	stateForEachSeq                  // set aside for max_seqs requests
)

// SGLang's defaults (arg_groups/fields/schedule.py).
const (
	windowPoolRatio = 0.8       // tokens of sliding layers for each of full ones
	statePoolShare  = 0.9 / 1.9 // mamba_full_memory_ratio is states over tokens
)

// A size is the bytes of one sequence, as a function of its length.
type size struct {
	perToken     float64
	perWindowed  float64 // for each token up to windowTokens
	windowTokens int
	fixed        float64
}

func (s *size) at(tokens int) float64 {
	return s.perToken*float64(tokens) + s.perWindowed*float64(min(tokens, s.windowTokens)) + s.fixed
}

// layers sums what the layers on one GPU need for a sequence.
type layers struct {
	size
	stateBytes               float64
	full, sliding, recurrent int
}

func keepsEveryToken(g model.Group) bool {
	return !recurrent(g) && g.CachedTokens(math.MaxInt32) == math.MaxInt32 && (g.Attention != nil || g.Latent != nil)
}

func sumLayers(w *Worker, groups []model.Group) (l layers) {
	for _, g := range groups {
		n, window := float64(g.Layers), g.CachedTokens(math.MaxInt32)
		l.fixed += n * g.FixedCacheBytes(w.KVCache)
		if recurrent(g) {
			l.stateBytes, l.recurrent = l.stateBytes+n*g.StateBytes(), l.recurrent+g.Layers
		}
		switch bytes := g.CacheBytes(w.KVCache); {
		case bytes == 0:
		case window == math.MaxInt32:
			l.perToken, l.full = l.perToken+n*bytes, l.full+g.Layers
		default:
			l.perWindowed, l.sliding = l.perWindowed+n*bytes, l.sliding+g.Layers
			l.windowTokens = max(l.windowTokens, window)
		}
	}
	return l
}

// inEqualGroups pads each kind of layer to whole groups of one size, as vLLM
// does so that all can share its pages (v1/core/kv_cache_utils.py).
func (l layers) inEqualGroups() (padded layers, groupLayers int) {
	fewest, most := math.MaxInt, 1
	for _, n := range [...]int{l.full, l.sliding, l.recurrent} {
		if n > 0 {
			fewest, most = min(fewest, n), max(most, n)
		}
	}
	if groupLayers = min(fewest, most); float64(most) < 1.25*float64(fewest) {
		groupLayers = most
	}
	padding := func(n int) float64 {
		return float64((n+groupLayers-1)/groupLayers*groupLayers) / float64(max(n, 1))
	}
	l.perToken *= padding(l.full)
	l.perWindowed *= padding(l.sliding)
	l.stateBytes *= padding(l.recurrent)
	return l, groupLayers
}

// A Cache is how an engine lays requests out on one GPU of one attention rank.
type Cache struct {
	CacheGiB  float64 // negative where the rest does not fit
	StatesGiB float64 // set aside for recurrent states, outside CacheGiB
	// BlockTokens is the unit in which the cache is handed out and prefixes are reused.
	BlockTokens int

	running, retained, sent size
	// A second pool may fill first. These are a sequence's share of it, in bytes of the first.
	leastRunning, leastRetained size
	checked                     size // what the engine asks for its longest sequence, as it starts
	reuses                      bool

	rule      stateRule
	seqs      int
	seqBytes  float64 // of the pool, for each request that the running limit allows
	checkSeqs bool    // the engine fails if that is not there
}

// Cache lays out a pool of memory for the layers that one GPU holds. The engine
// must be the one that [Engine.For] gives for the worker.
func (e Engine) Cache(w *Worker, l Limits, groups []model.Group, poolGiB float64) Cache {
	held := sumLayers(w, groups)
	c := Cache{CacheGiB: poolGiB, BlockTokens: e.BlockTokens, sent: held.size, reuses: e.ReusesPrefixes(w), rule: e.states, seqs: l.MaxSeqs}
	c.sent.fixed += held.stateBytes
	groupLayers := 0
	if e.ID == VLLM && e.windows == keepWindow {
		held, groupLayers = held.inEqualGroups()
	}
	c.holdWindows(e, l, held.size)
	if held.recurrent > 0 {
		c.holdStates(e, w, held, groupLayers)
	}
	return c
}

func (c *Cache) holdWindows(e Engine, l Limits, held size) {
	switch e.windows {
	case keepAll:
		held.perToken, held.perWindowed = held.perToken+held.perWindowed, 0
	case windowPool:
		if held.perWindowed > 0 {
			held.perToken, held.perWindowed = held.perToken+windowPoolRatio*held.perWindowed, 0
			c.leastRunning = size{perWindowed: held.perToken / windowPoolRatio, windowTokens: held.windowTokens}
		}
	case keepWindow:
	}
	c.running, c.retained, c.checked = held, held, held
	if e.ID == VLLM {
		c.checked.windowTokens += l.MaxBatchTokens // A chunk is written before the window moves on.
	}
}

func (c *Cache) holdStates(e Engine, w *Worker, held layers, groupLayers int) {
	// A rejected draft must be undone, so each has a state of its own.
	copies, poolBytes := float64(w.DraftTokens+1), max(c.CacheGiB*GiB, 0)
	switch e.states {
	case statePages:
		c.running.fixed += copies * held.stateBytes
		c.checked.fixed += copies * held.stateBytes
		c.retained.fixed += held.stateBytes
		// A page must hold one layer's state, so blocks grow until it does.
		pageBytes := c.sent.fixed / float64(held.recurrent)
		if held.full > 0 {
			blockBytes := float64(e.BlockTokens) * c.sent.perToken / float64(held.full)
			blocks := math.Ceil(pageBytes / blockBytes)
			c.BlockTokens, pageBytes = e.BlockTokens*int(blocks), blocks*blockBytes
		}
		c.seqBytes, c.checkSeqs = float64(groupLayers)*pageBytes, e.Since(0, 19, 1) // pull request 38270
	case statePool:
		draftBytes := 0.0
		if w.DraftTokens > 0 {
			draftBytes = copies * held.stateBytes
		}
		c.seqBytes, c.checkSeqs = float64(e.stateSlots)*held.stateBytes/statePoolShare+draftBytes, true
		draftBytes = min(draftBytes*float64(c.seqs), poolBytes)
		slotBytes := statePoolShare * (poolBytes - draftBytes)
		c.setAside(draftBytes + slotBytes)
		c.leastRetained.fixed = c.CacheGiB * GiB * held.stateBytes / max(slotBytes, 1)
	case stateForEachSeq:
		c.seqBytes = copies * held.stateBytes
		c.setAside(float64(c.seqs) * c.seqBytes)
	}
}

func (c *Cache) setAside(bytes float64) {
	c.StatesGiB = bytes / GiB
	c.CacheGiB -= c.StatesGiB
}

// SequenceBytes is what a running request holds of CacheGiB.
func (c *Cache) SequenceBytes(tokens int) float64 {
	return max(c.running.at(tokens), c.leastRunning.at(tokens))
}

// SharedBytes is the part of a common prefix that sequences hold only once: that
// of the layers which still have it when a sequence is at its longest.
func (c *Cache) SharedBytes(prefixTokens, sequenceTokens int) float64 {
	switch {
	case !c.reuses:
		return 0
	case sequenceTokens <= c.running.windowTokens:
		return float64(prefixTokens) * (c.running.perToken + c.running.perWindowed)
	default:
		return float64(prefixTokens) * c.running.perToken
	}
}

// RetainedBytes is what a finished request keeps of CacheGiB so that its next
// turn can start from it: full layers' tokens, the last window, and one state.
// It is 0 where the engine cannot reuse them.
func (c *Cache) RetainedBytes(tokens int) float64 {
	if !c.reuses {
		return 0
	}
	return max(c.retained.at(tokens), c.leastRunning.at(tokens), c.leastRetained.fixed)
}

// TransferBytes is what this GPU receives of a prompt that was prefilled elsewhere.
func (c *Cache) TransferBytes(tokens int) float64 { return c.sent.at(tokens) }

// CheckedBytes is what the engine wants to see free, as it starts, for one longest sequence.
func (c *Cache) CheckedBytes(longestTokens int) float64 { return c.checked.at(longestTokens) }

// CapacityTokens is the cache's size as the engine logs it: the longest sequences
// that it holds, times their length.
func (c *Cache) CapacityTokens(longestTokens int) float64 {
	return c.CacheGiB * GiB / max(c.CheckedBytes(longestTokens), 1) * float64(longestTokens)
}

// MostSeqs is the highest running limit for which there are recurrent states.
func (c *Cache) MostSeqs() int {
	if c.seqBytes == 0 {
		return math.MaxInt32
	}
	return int(max(c.CacheGiB+c.StatesGiB, 0) * GiB / c.seqBytes)
}

// SeqsThatFit is the running limit of a model with recurrent layers, given the
// one that the cache was laid out for. SGLang lowers any limit by itself. The
// others fail, so a limit that the user did not give is lowered to one that starts.
func (c *Cache) SeqsThatFit(given bool, longestTokens int) int {
	most, poolBytes := float64(c.MostSeqs()), (c.CacheGiB+c.StatesGiB)*GiB
	switch {
	case c.seqBytes == 0 || c.rule == statePool:
	case given || poolBytes <= 0:
		return c.seqs
	case c.rule == statePages:
		const marginGiB = 3 // for our error in the cache's size, and a vision tower's profile
		most *= max(1-marginGiB/c.CacheGiB, 0.5)
	default:
		// States get half of the pool, or more where sequences are short, but leave room for one.
		longest := c.CheckedBytes(longestTokens)
		most = min(max(most/2, poolBytes/(c.seqBytes+longest)), (poolBytes-longest)/c.seqBytes)
	}
	return max(min(c.seqs, int(most)), 1)
}

// SpareGiB is the memory that is left when the engine has started, with sequences
// of up to longestTokens. It is negative where the engine does not start.
func (c *Cache) SpareGiB(longestTokens int) float64 {
	spare := c.CacheGiB - max(c.CheckedBytes(longestTokens), c.SequenceBytes(longestTokens), 1)/GiB
	if c.checkSeqs {
		return min(spare, c.CacheGiB+c.StatesGiB-float64(c.seqs)*c.seqBytes/GiB)
	}
	return spare
}
