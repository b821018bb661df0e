package launch

import (
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/model"
)

// A dialect is how one engine is started, and how its settings are understood.
type dialect struct {
	// start gives the command for one of a replica's hosts, from 0.
	start func(r *replica, host int) string
	// route gives the router's command.
	route func(*writer) string
	// understand takes the settings whose meaning is the engine's own. The model is nil if it is no preset.
	understand func(*settings, *model.Model)

	quantises    bool // it makes FP8 from a 16-bit checkpoint as it loads
	onceForAll   bool // the first host's command starts the others
	graphsAreSet bool // decode graphs are captured only up to a stated batch
}

func dialectOf(id engine.ID) dialect {
	switch id {
	case engine.SGLang:
		return dialect{
			start: (*replica).sglang, route: (*writer).sglangRouter, understand: (*settings).understandSGLang,
			quantises: true, graphsAreSet: true,
		}
	case engine.TRTLLM:
		return dialect{
			start: (*replica).trtllm, route: (*writer).trtllmRouter, understand: (*settings).understandTRTLLM,
			onceForAll: true, graphsAreSet: true,
		}
	default:
		return dialect{start: (*replica).vllm, route: (*writer).vllmRouter, understand: (*settings).understandVLLM, quantises: true}
	}
}
