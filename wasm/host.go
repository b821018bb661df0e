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
	blob := h.object.Call("join", indexes)
	data := make([]byte, blob.Get("size").Int())
	h.copyIn(data, blob, func(err error) {
		if err != nil {
			done(nil, err)
			return
		}
		contents := make([][]byte, len(files))
		for i, file := range files {
			contents[i], data = data[:file.Size:file.Size], data[file.Size:]
		}
		done(contents, nil)
	})
}

// copyIn fills data from a blob. It goes piece by piece, so that a large file
// neither holds the page nor is in memory twice.
func (h host) copyIn(data []byte, blob js.Value, done func(error)) {
	const pieceBytes = 4 << 20
	h.await(blob.Call("slice", 0, pieceBytes).Call("arrayBuffer"), func(buffer js.Value, err error) {
		if err == nil {
			js.CopyBytesToGo(data, js.Global().Get("Uint8Array").New(buffer))
		}
		if err != nil || len(data) <= pieceBytes {
			done(err)
			return
		}
		h.copyIn(data[pieceBytes:], blob.Call("slice", pieceBytes), done)
	})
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
