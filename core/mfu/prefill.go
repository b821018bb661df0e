package mfu

type prefillFormula struct {
	TableID
	LaunchUs    float64 `csv:"launch_us"`
	Bandwidth   float64 `csv:"bandwidth"`
	Compute     float64 `csv:"compute"`
	Exposed     float64 `csv:"exposed"`
	L2Share     float64 `csv:"l2_share"`
	PadWidth    float64 `csv:"pad_width"`
	PadLength   float64 `csv:"pad_length"`
	BlockUs     float64 `csv:"block_us"`
	TokenNs     float64 `csv:"token_ns"`
	TokenValues float64 `csv:"token_values"`
	CachePasses float64 `csv:"cache_passes"`
	QueryPasses float64 `csv:"query_passes"`
	LongestRow  float64 `csv:"longest_row"`
}

func (f *prefillFormula) work(k *kernel, batch, length float64) (flops, bytes float64) {
	return batch * k.pairs(length) * k.pairFLOPs, batch * length * (k.tokenBytes + k.queryBytes)
}

// queryTile is the number of queries that a thread block holds.
const queryTile = 128

// timeUs gives each tile of queries a thread block, the last of which meets the
// most keys. Writing the cache comes first.
func (f *prefillFormula) timeUs(k *kernel, batch, length float64) float64 {
	tokens := batch * length
	blocks := batch * kvHeads(k) * overlap(group(k)*length/queryTile, 1, 0.5)
	efficiency := f.Compute * k.width() / (k.width() + f.PadWidth)
	pairUs := k.computeUs(4*k.width(), efficiency)
	allRows := pairUs*batch*heads(k)*(k.pairs(length)+f.PadLength*length) + f.BlockUs*blocks/k.sms
	longestRow := f.LongestRow * pairUs * k.sms * queryTile * k.reach(length)
	_, bytes := f.work(k, batch, length)
	miss := k.missShare(bytes, f.L2Share)
	passes := miss * (f.CachePasses*k.tokenBytes + f.QueryPasses*k.queryBytes) / k.bytesPerUs
	write := tokens * (f.TokenNs/1e3*saturate(tokenValues(k), f.TokenValues) + passes)
	return f.LaunchUs + write + overlap(overlap(allRows, longestRow, f.Exposed), miss*k.memoryUs(bytes, f.Bandwidth), f.Exposed)
}
