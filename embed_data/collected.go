package embeddata

import "embed"

// Collected holds this project's own kernel times, under collected/<gpu>/, as
// tools/collect wrote them. The other files there time what no table holds.
//
//go:embed collected/*/gemm.csv collected/*/attention_*.csv
var Collected embed.FS
