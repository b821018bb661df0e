//go:build js && wasm

//nolint:unused // JavaScript calls these.
package main

// A call through syscall/js costs a tenth of a small estimate. So predict is an
// export of the module, and its bytes pass through the module's memory.

var exchange [16 << 10]byte

//go:wasmexport exchangeAddress
func exchangeAddress() *byte { return &exchange[0] }

//go:wasmexport exchangeSize
func exchangeSize() int32 { return int32(len(exchange)) }

// predict replaces the request in the exchange by its reply, and gives that one's
// length: 0 if it fails or has no room.
//
//go:wasmexport predict
func predict(length int32) int32 {
	reply := library.PredictPacked(exchange[:0], string(exchange[:length]))
	if len(reply) > len(exchange) {
		return 0
	}
	return int32(len(reply))
}
