// The quick form of predict: see wasm/api/packed.go.

/** @typedef {{ name: string, kind: "number" | "boolean" | "json" }} Slot */

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/**
 * Gives undefined for lines that are too long, and for a scenario that fails.
 * @param {import("./protocol.js").Exports} go
 * @param {Slot[]} slots
 * @param {string} lines
 */
export function predictPacked(go, slots, lines) {
  const { read, written } = encoder.encodeInto(lines, go.exchange);
  const length = read === lines.length && go.predict(written);
  if (!length) return undefined;
  const numbers = new DataView(go.exchange.buffer);
  const others = JSON.parse(decoder.decode(go.exchange.subarray(8 * slots.length, length)));
  /** @type {Record<string, unknown>} */
  const result = {};
  for (let i = 0; i < slots.length; i++) {
    const { name, kind } = slots[i];
    const number = numbers.getFloat64(8 * i, true);
    if (!Number.isNaN(number)) result[name] = kind === "number" ? number : kind === "boolean" ? number === 1 : others.shift();
  }
  return result;
}

/**
 * Writes each name and value of a scenario on a line, if they are all plain.
 * @param {unknown} scenario
 */
export function linesOf(scenario) {
  if (scenario?.constructor !== Object) return undefined;
  let lines = "";
  for (const [name, value] of Object.entries(scenario)) {
    const plain = typeof value === "string" ? !value.includes("\n") : typeof value === "boolean" || Number.isFinite(value);
    if (!plain || name.includes("\n")) return undefined;
    lines += `${name}\n${value}\n`;
  }
  return lines;
}
