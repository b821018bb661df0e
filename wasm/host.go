//go:build js && wasm

package main

import (
	"errors"
	"syscall/js"

	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

// host is a [ui.Host] over the object that web/js/host.js makes.
type host struct{ object js.Value }

func (h host) Load(key string) (string, error) {
	value, err := h.call("load", key)
	if err != nil {
		return "", err
	}
	return value.String(), nil
}

func (h host) Store(key, value string) error {
	_, err := h.call("store", key, value)
	return err
}

func (h host) Download(name, mediaType string, data []byte) {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	h.object.Call("download", name, mediaType, array)
}

func (h host) Open(url string) { h.object.Call("open", url) }

func (h host) Copy(text string, done func(error)) {
	h.await(h.object.Call("copy", text), func(_ js.Value, err error) { done(err) })
}

func (h host) Fetch(url string, maxBytes int, done func(ui.Response, error)) {
	h.await(h.object.Call("fetch", url, maxBytes), func(response js.Value, err error) {
		if err != nil {
			done(ui.Response{}, err)
			return
		}
		done(ui.Response{Status: response.Get("status").Int(), Body: bytesOf(response.Get("body"))}, nil)
	})
}

func (h host) Read(files []ui.File, done func([][]byte, error)) {
	indexes := make([]any, len(files))
	for i, file := range files {
		indexes[i] = file.Index
	}
	h.await(h.object.Call("read", indexes), func(arrays js.Value, err error) {
		if err != nil {
			done(nil, err)
			return
		}
		contents := make([][]byte, len(files))
		h.copyIn(contents, arrays, 0, 0, func() { done(contents, nil) })
	})
}

// copyIn fills contents from JavaScript's arrays, from an offset in one of them on.
// It pauses every few milliseconds, so that a large file does not hold the page.
func (h host) copyIn(contents [][]byte, arrays js.Value, index, offset int, done func()) {
	const bytesPerTask = 8 << 20
	for left := bytesPerTask; index < len(contents); index, offset = index+1, 0 {
		array := arrays.Index(index)
		if offset == 0 {
			contents[index] = make([]byte, array.Length())
		}
		copied := js.CopyBytesToGo(contents[index][offset:], array.Call("subarray", offset, offset+left))
		if left -= copied; offset+copied < len(contents[index]) {
			h.await(h.object.Call("pause"), func(js.Value, error) { h.copyIn(contents, arrays, index, offset+copied, done) })
			return
		}
	}
	done()
}

// call turns what a method throws into an error.
func (h host) call(method string, args ...any) (value js.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			thrown, ok := cause.(js.Error)
			if !ok {
				panic(cause)
			}
			err = errorOf(thrown.Value)
		}
	}()
	return h.object.Call(method, args...), nil
}

// await calls done when the promise settles, and then asks for a frame.
func (h host) await(promise js.Value, done func(js.Value, error)) {
	var fulfilled, rejected js.Func
	settle := func(value js.Value, err error) any {
		fulfilled.Release()
		rejected.Release()
		done(value, err)
		return h.object.Call("wake")
	}
	fulfilled = js.FuncOf(func(_ js.Value, args []js.Value) any { return settle(args[0], nil) })
	rejected = js.FuncOf(func(_ js.Value, args []js.Value) any { return settle(js.Undefined(), errorOf(args[0])) })
	promise.Call("then", fulfilled, rejected)
}

func errorOf(thrown js.Value) error { return errors.New(text(thrown, "message")) }

func bytesOf(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}
