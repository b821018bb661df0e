// The library: load() for scripts, and the custom element for pages.
import { defineElement } from "./element.js";
import { linesOf, predictPacked } from "./packed.js";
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
  /**
   * @template T
   * @param {(go: import("./protocol.js").Exports) => T} call
   */
  function use(call) {
    try {
      return program.use(call);
    } catch (error) {
      void release.runtime.program().then((restarted) => (program = restarted));
      throw error;
    }
  }

  /** @type {(method: string) => (argument?: object) => any} */
  const method =
    (name) =>
    (argument = {}) => {
      const [fields, log] = withoutLog(argument);
      const request = JSON.stringify(fields, refuseNonFinite);
      const reply = JSON.parse(use((go) => go.call(name, request, log)));
      if (!reply.failure) return reply.value;
      const { error, ...details } = reply.failure;
      throw Object.assign(new Error(error), details);
    };

  const slots = method("slots")();

  /** @type {(scenario?: object) => any} */
  const predict = (scenario = {}) => {
    const lines = linesOf(scenario);
    return (lines !== undefined && use((go) => predictPacked(go, slots, lines))) || method("predict")(scenario);
  };

  /** @type {(sources: unknown, options?: object) => any} */
  const describe = (sources, options) => method("describe")({ ...options, sources: [sources].flat() });

  return {
    predict,
    describe,
    commands: method("commands"),
    sweep: method("sweep"),
    plan: method("plan"),
    models: method("models"),
    gpus: method("gpus"),
  };
}

/**
 * Takes a log of requests out of an argument, to pass as bytes.
 * @param {import("../ridgepoint.js").Scenario} argument
 * @returns {[object, { data: Uint8Array, unit: string } | undefined]}
 */
function withoutLog(argument) {
  if (argument?.constructor !== Object) return [argument, undefined];
  const { trace, trace_unit: unit, ...fields } = argument;
  if (trace === undefined || trace === null) return [fields, undefined];
  if (typeof trace !== "string" && !(trace instanceof Uint8Array || trace instanceof ArrayBuffer)) {
    throw Object.assign(new Error("trace: give the log's text or its bytes"), { field: "trace" });
  }
  const data = typeof trace === "string" ? new TextEncoder().encode(trace) : new Uint8Array(trace);
  return [fields, { data, unit: String(unit ?? "") }];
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
