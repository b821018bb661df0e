// This release of the library, and the way to a newer one.
import { wasmURL } from "build:address";
import { styles, wasmFile } from "build:assets";

import { App } from "./app.js";
import { compile, Runtime } from "./runtime.js";

// Given new URL("index.html", import.meta.url), a bundler would bring that page along without its files.
const address = new URL(import.meta.url);

/** A bundler renames the script, and leaves the rest of the site behind. */
const inSite = address.pathname.endsWith("/ridgepoint.js") && !address.pathname.includes("/node_modules/.");

/** The address of the full calculator, or "" where it is not known. */
export const site = inSite ? new URL("index.html", address).href : "";

/** An older script that is still open in a tab takes this over, so its members only ever grow. */
export const release = { wasmFile, styles, App, runtime: new Runtime(() => compile(wasmURL())) };

/** @type {Promise<typeof import("./ridgepoint.js") | undefined> | undefined} */
let asking;

/**
 * A deployment removes the module that an open page has yet to fetch. This asks
 * the host for its present script, and returns that if it names another module.
 * @param {string} missing the name of the module that has failed to arrive
 */
export async function successor(missing) {
  if (!inSite || address.protocol === "file:") return undefined;
  asking ??= importAfresh(new URL(`?${Date.now()}`, address).href)
    .catch(() => undefined)
    .finally(() => (asking = undefined));
  const library = await asking;
  return library?.release && library.release.wasmFile !== missing ? library : undefined;
}

/** @param {string} url */
function importAfresh(url) {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ url);
}
