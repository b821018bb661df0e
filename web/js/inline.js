// Unpacks the module that the single file carries, as web/site/inline.go has packed it.

const UNSAFE_IN_SCRIPT = "\x00\r<";

export async function compileInline() {
  const holder = /** @type {HTMLElement} */ (document.getElementById("module"));
  const packed = new Blob([fromSevenBit(holder.textContent, Number(holder.dataset.bytes))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(withRepeats(new Uint8Array(await new Response(stream).arrayBuffer())));
}

/**
 * @param {string} text
 * @param {number} size
 */
function fromSevenBit(text, size) {
  const data = new Uint8Array(size); // which ignores the padding past its end
  let [end, bits, count] = [0, 0, 0];
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const width = code < 128 ? 7 : 14;
    bits = (bits << width) | (code < 128 ? code : (UNSAFE_IN_SCRIPT.charCodeAt((code >> 7) - 1) << 7) | (code & 127));
    for (count += width; count >= 8; count -= 8) data[end++] = bits >> (count - 8);
  }
  return data;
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
