// The browser's services, as ui.Host wants them.

const STORAGE_PREFIX = "ridgepoint:";
const FETCH_TIMEOUT_MS = 20_000;
const DOWNLOAD_LIFETIME_MS = 60_000;

/**
 * @param {() => File[]} picked the files of the latest drop
 * @param {() => void} wake
 * @returns {import("./protocol.js").Host}
 */
export function createHost(picked, wake) {
  return {
    wake,

    load: (key) => localStorage.getItem(STORAGE_PREFIX + key) ?? "",

    store(key, value) {
      if (value) localStorage.setItem(STORAGE_PREFIX + key, value);
      else localStorage.removeItem(STORAGE_PREFIX + key);
    },

    download(name, type, data) {
      const href = URL.createObjectURL(new Blob([data], { type }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFETIME_MS);
    },

    open: (url) => void open(url, "_blank", "noopener"),

    copy: async (text) => navigator.clipboard.writeText(text),

    async fetch(url, maxBytes) {
      const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
      const response = await fetch(url, { credentials: "omit", referrerPolicy: "no-referrer", signal });
      return { status: response.status, body: await readPast(response, maxBytes) };
    },

    join: (indexes) => new Blob(indexes.map((i) => picked()[i])),
  };
}

/**
 * Reads a body to its end, or until it is known to exceed maxBytes.
 * @param {Response} response
 * @param {number} maxBytes
 */
async function readPast(response, maxBytes) {
  const reader = response.body?.getReader();
  const chunks = [];
  for (let size = 0; reader && size <= maxBytes; ) {
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
    size += value.length;
  }
  await reader?.cancel();
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}
