// Unpacks the module that the single file carries, as web/site/inline.go has packed it.

export async function compileInline() {
  const holder = /** @type {HTMLElement} */ (document.getElementById("module"));
  const packed = new Blob([fromBase85(holder.textContent).slice(0, Number(holder.dataset.bytes))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(withRepeats(new Uint8Array(await new Response(stream).arrayBuffer())));
}

/** @param {string} escaped */
function fromBase85(escaped) {
  const text = escaped.replaceAll("~", "<");
  const words = new DataView(new ArrayBuffer((text.length / 5) * 4));
  for (let i = 0; i < text.length; i += 5) {
    let word = 0;
    for (let digit = 0; digit < 5; digit++) word = word * 85 + text.charCodeAt(i + digit) - 33;
    words.setUint32((i / 5) * 4, word);
  }
  return words.buffer;
}

/** @param {Uint8Array} packed */
function withRepeats(packed) {
  let read = 0;
  const varint = () => {
    let value = 0;
    for (let shift = 0; shift === 0 || packed[read - 1] > 127; shift += 7) value |= (packed[read++] & 127) << shift;
    return value;
  };
  const data = new Uint8Array(varint());
  const matches = varint();
  const counts = new Uint32Array(matches).map(varint);
  const lengths = new Uint32Array(matches).map(varint);
  let literal = read + 3 * matches;
  for (let i = 0, end = 0; i < matches; i++, read++) {
    const distance = packed[read] | (packed[read + matches] << 8) | (packed[read + 2 * matches] << 16);
    for (let left = counts[i]; left > 0; left--) data[end++] = packed[literal++];
    for (let left = lengths[i]; left > 0; left--, end++) data[end] = data[end - distance];
  }
  return data;
}
