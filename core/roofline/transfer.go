package roofline

import "github.com/ridgepoint/ridgepoint/core/engine"

// TransferMs is the time to send a request's cache from prefill to decode, where
// each GPU's link carries so many bytes.
func (s *Spec) TransferMs(bytesPerGPU float64) float64 {
	g := s.Tables.GPU()
	linkGBps := g.NetworkGBps
	if g.DomainGPUs > g.GPUsPerHost { // Both pools lie in one rack of NVLink.
		linkGBps = g.LinkGBps
	}
	fixedMs := s.Overheads[engine.TransferMs]
	if s.Engine.ReservesBeforePrefill {
		fixedMs += s.Overheads[engine.HandshakeMs]
	}
	return fixedMs + s.Scales.Network*s.Overheads[engine.TransferScale]*bytesPerGPU/linkGBps/1e6
}

// ReloadMs is the time to copy so many bytes of cache from host memory to each GPU.
func (s *Spec) ReloadMs(bytesPerGPU float64) float64 {
	// vLLM's offloading connector copies 50 GB/s to an H100, over a link of 64.
	const efficiency = 50.0 / 64
	return bytesPerGPU / (efficiency * s.Tables.GPU().HostLinkGBps) / 1e6
}
