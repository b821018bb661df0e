// The library: load() for scripts, and the custom element for pages.
import { defineElement } from "./element.js";
import { release, successor } from "./release.js";

export { release };

/** @type {typeof import("../ridgepoint.js").load} */
export async function load() {
  try {
    return methods(await release.runtime.program());
  } catch (error) {
    const library = await successor(release.wasmFile);
    if (!library) throw error;
    return library.load();
  }
}

/** @param {import("./runtime.js").Program} program */
function methods(program) {
  /** @type {(method: string) => (argument?: object) => any} */
  const method =
    (name) =>
    (argument = {}) => {
      const request = JSON.stringify(argument, refuseNonFinite);
      let reply;
      try {
        reply = JSON.parse(program.use((go) => go.call(name, request)));
      } catch (error) {
        void release.runtime.program().then((restarted) => (program = restarted));
        throw error;
      }
      if (!reply.failure) return reply.value;
      const { error, ...details } = reply.failure;
      throw Object.assign(new Error(error), details);
    };

  return {
    predict: method("predict"),
    sweep: method("sweep"),
    plan: method("plan"),
    models: method("models"),
    gpus: method("gpus"),
  };
}

/**
 * JSON would turn NaN into null, and null means the default.
 * @param {string} field
 * @param {unknown} value
 */
function refuseNonFinite(field, value) {
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  throw Object.assign(new Error(`${field}: ${value} is not a finite number`), { field });
}

if (typeof customElements !== "undefined" && !customElements.get("ridgepoint-calculator")) {
  defineElement();
}
