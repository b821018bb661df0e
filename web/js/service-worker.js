// Keeps one whole release of the full page for use offline.
//
// The page names its files, and those that could clash have a hash in their names,
// so two releases cannot mix. A new page is shown only once all its files have arrived.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const NETWORK_PATIENCE_MS = 3000;

// Caches belong to an origin, which several copies of the site may share.
const cachePrefix = `ridgepoint ${worker.registration.scope} `;
const cacheName = `${cachePrefix}files`;
const folder = new URL("./", worker.location.href).href;
const HASHED = /-[0-9a-f]{12}\.\w+$/;
const UNHASHED = /\/(icon\.svg|manifest\.json)$/;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const url = origin + pathname;
  if (event.request.mode === "navigate" && (url === folder || url === `${folder}index.html`)) {
    event.respondWith(page(event));
  } else if (url.startsWith(folder) && (HASHED.test(url) || UNHASHED.test(url))) {
    event.respondWith(cached(url).then((response) => response ?? fetch(event.request)));
  }
});

async function install() {
  await keep(await fetch(`${folder}index.html`, { cache: "no-cache" }));
  if (!(await cached(folder))) throw new Error("the page could not be kept");
  await worker.skipWaiting();
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(cachePrefix) && name !== cacheName);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * The newest page if the network gives all of it soon, or else the kept one.
 * @param {FetchEvent} event
 */
async function page(event) {
  const kept = await cached(folder);
  const fresh = fetch(event.request.url, { cache: "no-cache", redirect: "manual" }).then(async (response) => {
    if (response.status >= 400) return kept ?? response;
    await keep(response.clone());
    return response;
  });
  event.waitUntil(fresh.catch(() => {})); // A slow release is then there for the next visit.
  if (!kept) return fresh.catch(() => fetch(event.request));
  return Promise.race([fresh.catch(() => kept), new Promise((resolve) => setTimeout(resolve, NETWORK_PATIENCE_MS, kept))]);
}

/**
 * Makes a page the kept one. It throws, and changes nothing, if one of its files fails to arrive.
 * @param {Response} response
 */
async function keep(response) {
  const html = await response.text();
  const before = (await (await cached(folder))?.text()) ?? "";
  const files = filesOf(html);
  if (html === before || files.length === 0) return; // A redirect or a login page names none.
  const arrived = await Promise.all(files.map(download));
  try {
    const cache = await caches.open(cacheName);
    await Promise.all(files.map((url, i) => arrived[i] && cache.put(url, arrived[i])));
    await cache.put(folder, new Response(html, { headers: response.headers }));
    // The page before may have been shown a moment ago, and be about to ask for its files.
    const needed = [folder, ...files, ...filesOf(before)];
    for (const { url } of await cache.keys()) {
      if (!needed.includes(url)) await cache.delete(url);
    }
  } catch (error) {
    console.warn(error); // Storage is full, which must not hold the reader to an old release.
  }
}

/** @param {string} html */
function filesOf(html) {
  const names = /<meta name="files" content="([^"]*)"/.exec(html)?.[1].split(" ") ?? [];
  return names.map((name) => folder + name);
}

/**
 * Fetches all of a file, unless it is kept already.
 * @param {string} url
 */
async function download(url) {
  const hashed = HASHED.test(url);
  if (hashed && (await cached(url))) return undefined;
  const response = await fetch(url, { cache: hashed ? "default" : "no-cache" });
  // Some hosts answer for any missing file with a page.
  if (!response.ok || response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(`${url} is missing`);
  return new Response(await response.blob(), { headers: response.headers });
}

/** @param {string} url */
function cached(url) {
  return caches.match(url, { cacheName, ignoreVary: true });
}

export {};
