// Starts the Go module, and starts it again if it dies.
import { createGo } from "build:go";

/** @import { Exports } from "./protocol.js" */

/**
 * Downloads and compiles a WebAssembly file, whatever type its host gives it.
 * @param {URL} url
 * @returns {Promise<WebAssembly.Module>}
 */
export async function compile(url) {
  if (url.protocol === "file:" && typeof document === "undefined") {
    const files = "node:fs/promises";
    const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ files);
    return WebAssembly.compile(await readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`${url} answered with status ${response.status}`);
  }
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** One run of the Go program. */
export class Program {
  #go;
  #exports;
  #trapped = false;

  /**
   * @param {import("build:go").Go} go
   * @param {Exports} exports
   */
  constructor(go, exports) {
    this.#go = go;
    this.#exports = exports;
  }

  /** @param {WebAssembly.Module} module */
  static async start(module) {
    // Go sees this in place of the global object, so it leaves no trace on the
    // page and cannot clash with another Go program there.
    const scope = { Object, Array, Uint8Array, Date, crypto, performance, TextEncoder, TextDecoder, ridgepoint: {} };
    const go = createGo(scope);
    const instance = await WebAssembly.instantiate(module, go.importObject);
    void go.run(instance);
    return new Program(go, /** @type {Exports} */ ({ ...instance.exports, ...scope.ridgepoint }));
  }

  get dead() {
    return this.#trapped || this.#go.exited;
  }

  /**
   * Calls into Go, and throws if the program does not survive the call.
   * @template T
   * @param {(exports: Exports) => T} call
   * @returns {T}
   */
  use(call) {
    let cause;
    try {
      if (!this.dead) {
        const result = call(this.#exports);
        if (!this.dead) return result;
      }
    } catch (error) {
      this.#trapped = true;
      cause = error;
    }
    throw new Error("Ridgepoint's WebAssembly module stopped", { cause });
  }
}

/** Keeps one live Program for all who ask. It fires "start" when it has a new one. */
export class Runtime extends EventTarget {
  #compile;
  /** @type {WebAssembly.Module | undefined} */
  #module;
  /** @type {Program | undefined} */
  #program;
  /** @type {Promise<Program> | undefined} */
  #starting;

  /** @param {() => Promise<WebAssembly.Module>} compile */
  constructor(compile) {
    super();
    this.#compile = compile;
  }

  /** The live program, started if need be. After a failure, the next call tries again. */
  async program() {
    if (this.#program && !this.#program.dead) return this.#program;
    this.#starting ??= this.#start().finally(() => (this.#starting = undefined));
    return this.#starting;
  }

  async #start() {
    this.#module ??= await this.#compile();
    this.#program = await Program.start(this.#module);
    this.dispatchEvent(new Event("start"));
    return this.#program;
  }
}
