package mfu

type decodeFormula struct {
	TableID
	LaunchUs    float64 `csv:"launch_us"`
	Bandwidth   float64 `csv:"bandwidth"`
	Compute     float64 `csv:"compute"`
	Exposed     float64 `csv:"exposed"`
	L2Share     float64 `csv:"l2_share"`
	SplitUs     float64 `csv:"split_us"`
	SplitLength float64 `csv:"split_length"`
	BlockUs     float64 `csv:"block_us"`
	SequenceNs  float64 `csv:"sequence_ns"`
	QueryPasses float64 `csv:"query_passes"`
	PadHeads    float64 `csv:"pad_heads"`
	Unpacked    float64 `csv:"unpacked"`
	WalkNs      float64 `csv:"walk_ns"`
}

func (f *decodeFormula) work(k *kernel, batch, length float64) (flops, bytes float64) {
	return batch * length * k.pairFLOPs, batch * (length*k.tokenBytes + k.queryBytes)
}

// timeUs gives each sequence and KV head a thread block. While there are fewer
// blocks than SMs, the kernel splits long sequences and merges the parts.
func (f *decodeFormula) timeUs(k *kernel, batch, length float64) float64 {
	blocks := batch * kvHeads(k)
	if k.Window > 0 {
		// Some kernels give each query head its own block when there is a window.
		blocks *= 1 + f.Unpacked*(group(k)-1)
	}
	cache := batch * length * k.tokenBytes
	memory := k.memoryUs(cache, f.Bandwidth) * k.missShare(cache, f.L2Share)
	flops, _ := f.work(k, batch, length)
	compute := k.computeUs(flops, f.Compute*saturate(batch*heads(k), blocks*f.PadHeads))
	split := f.SplitUs * saturate(length, f.SplitLength) * saturate(k.sms, blocks)
	setUp := f.BlockUs*blocks/k.sms + f.SequenceNs/1e3*batch + f.QueryPasses*batch*k.queryBytes/k.bytesPerUs
	stream := overlap(overlap(memory, compute, f.Exposed), f.WalkNs/1e3*length, f.Exposed)
	return f.LaunchUs + split + overlap(stream, setUp, 1)
}
