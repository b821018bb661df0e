// What web/site supplies when it bundles these sources.

declare module "build:go" {
  export interface Go {
    importObject: WebAssembly.Imports;
    exited: boolean;
    run(instance: WebAssembly.Instance): Promise<void>;
  }
  /** Runs the Go toolchain's wasm_exec.js with scope in place of the global object. */
  export function createGo(scope: object): Go;
}

declare module "build:assets" {
  /** The WebAssembly file's name, which holds a hash of its content. */
  export const wasmFile: string;
  export const styles: string;
}

declare module "build:address" {
  /** Where the WebAssembly file is, for a script that is a module. */
  export function wasmURL(): URL;
}
