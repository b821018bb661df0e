package bench

import (
	"fmt"
	"sync"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
)

// collectedGPU is the one that this project has measured.
const collectedGPU = "h100-sxm"

var collected = sync.OnceValue(func() []mfu.Sample {
	g, _ := gpu.Lookup(collectedGPU)
	files, _ := ReadFS(embeddata.Collected, "collected/"+g.ID) // Load refuses an empty list.
	in, err := Load(g, files, nil)
	if err != nil {
		panic(fmt.Sprintf("embedded measurements: %v", err))
	}
	return in.Samples()
})

// Collected gives this project's own measurements of a GPU, if it has any. No
// table is fitted to them, so they are an independent check. Do not change the slice.
func Collected(g gpu.GPU) []mfu.Sample {
	if g.ID != collectedGPU {
		return nil
	}
	return collected()
}
