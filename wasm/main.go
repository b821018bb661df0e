//go:build js && wasm

// Wasm is the WebAssembly module: events in, HTML out. It is the only package
// that talks to JavaScript; web/js/protocol.d.ts is the contract.
package main

import (
	"syscall/js"

	"github.com/ridgepoint/ridgepoint/wasm/api"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/views"
)

var library api.API

func main() {
	var (
		apps    = map[int]*ui.App{}
		lastID  int
		garbage pacer
	)
	garbage.setPercent(usualPercent)
	export("call", func(args []js.Value) any {
		var log *api.Log
		if given := args[2]; given.Truthy() {
			log = &api.Log{Data: bytesOf(given.Get("data")), Unit: text(given, "unit")}
		}
		return library.Call(args[0].String(), args[1].String(), log)
	})
	export("mount", func(args []js.Value) any {
		lastID++
		apps[lastID] = ui.New(host{args[0]}, options(args[1]), views.All()...)
		return lastID
	})
	export("send", func(args []js.Value) any {
		e := event(args[1])
		if e.Action == ui.ActionTick {
			defer garbage.betweenKeystrokes()
		}
		return frame(apps[args[0].Int()].Handle(e))
	})
	export("unmount", func(args []js.Value) any {
		apps[args[0].Int()].Close()
		delete(apps, args[0].Int())
		return nil
	})
	select {}
}

// export adds a function to the object that web/js/runtime.js hands over.
func export(name string, f func(args []js.Value) any) {
	js.Global().Get("ridgepoint").Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) }))
}

func options(v js.Value) ui.Options {
	return ui.Options{
		Link: text(v, "link"), Attributes: text(v, "attributes"), Site: text(v, "site"), Notice: text(v, "notice"),
		Embedded: v.Get("embedded").Truthy(), Framed: v.Get("framed").Truthy(),
	}
}

func event(v js.Value) ui.Event {
	e := ui.Event{Action: text(v, "action"), Arg: text(v, "arg"), Name: text(v, "name"), Value: text(v, "value"), Key: text(v, "key")}
	e.Continues = v.Get("continues").Truthy()
	if files := v.Get("files"); files.Truthy() {
		for i := range files.Length() {
			file := files.Index(i)
			e.Files = append(e.Files, ui.File{Path: text(file, "path"), Size: int64(file.Get("size").Float()), Index: i})
		}
	}
	return e
}

func frame(f ui.Frame) map[string]any {
	return map[string]any{
		"html": f.HTML, "link": f.Link, "push": f.Push, "title": f.Title, "outcome": f.Outcome, "more": f.More, "waiting": f.Waiting,
	}
}

// text reads a property that is a string or absent.
func text(object js.Value, name string) string {
	if v := object.Get(name); v.Truthy() {
		return v.String()
	}
	return ""
}
