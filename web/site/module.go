package site

// inlined lists the packages that an estimate spends its time in. Elsewhere
// inlining would add a tenth to the download, and save under a millisecond a keystroke.
var inlined = []string{
	"internal/abi", "internal/runtime/...", "math", "math/bits",
	modulePath + "/core/traffic", modulePath + "/core/scheduler", modulePath + "/core/serving",
	modulePath + "/core/roofline", modulePath + "/core/mfu", modulePath + "/core/uncertainty",
	modulePath + "/internal/fast", modulePath + "/internal/histogram",
}

// compile builds the WebAssembly module.
func (s *Site) compile() ([]byte, error) {
	flags := []string{"-gcflags=all=-l"}
	for _, pattern := range inlined {
		flags = append(flags, "-gcflags="+pattern+"=")
	}
	return s.goBuild("./wasm", []string{"GOOS=js", "GOARCH=wasm"}, flags...)
}
