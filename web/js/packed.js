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
  const address = go.exchangeAddress() >>> 0;
  const { read, written } = encoder.encodeInto(lines, new Uint8Array(go.mem.buffer, address, go.exchangeSize()));
  const length = read === lines.length && go.predict(written);
  if (!length) return undefined;
  // The memory may have grown, which ends earlier views of it.
  const numbers = new DataView(go.mem.buffer, address);
  const others = JSON.parse(decoder.decode(new Uint8Array(go.mem.buffer, address, length).subarray(8 * slots.length)));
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
