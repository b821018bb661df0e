// The full page. This script blocks rendering, so that it can hide the
// prerendered answer before a link to another scenario is first painted.
import { wasmFile } from "build:assets";

import { Address } from "./address.js";
import { App } from "./app.js";
import { inputEvent } from "./events.js";
import { compileInline } from "./inline.js";
import { showValue } from "./patch.js";
import { compile, Runtime } from "./runtime.js";

const script = /** @type {HTMLScriptElement} */ (document.currentScript);
const singleFile = !script.src;
const framed = window !== window.top; // then the history is the host page's, and not ours to add to
const runtime = new Runtime(singleFile ? compileInline : () => compile(new URL(wasmFile, script.src)));

/** @type {Map<string, import("./protocol.js").AppEvent>} what was typed while the page was still being read */
const typedEarly = new Map();
const parsed = new AbortController();

if (Address.link) document.documentElement.classList.add("linked");
if (!singleFile) runtime.program().catch(() => {}); // an early start: the app reports a failure

addEventListener(
  "input",
  ({ target }) => {
    const event = inputEvent(/** @type {HTMLInputElement} */ (target));
    typedEarly.set(`${event.name} ${event.arg}`, event);
    withdrawAnswer();
  },
  { signal: parsed.signal, capture: true },
);
addEventListener("DOMContentLoaded", start);

function start() {
  parsed.abort();
  const root = /** @type {HTMLElement} */ (document.querySelector(".rp"));
  if (Address.link) showLink(root);
  document.documentElement.classList.remove("linked");

  const loaded = new AbortController();
  root.addEventListener("input", withdrawAnswer, { signal: loaded.signal, capture: true });
  const address = new Address((link) => {
    if (!loaded.signal.aborted) withdrawAnswer();
    app.send({ action: "visit", arg: link });
  });
  const options = { link: Address.link, site: location.href.split("#")[0], embedded: false, framed };
  const app = new App(root, runtime, options, (frame) => {
    if (!loaded.signal.aborted) keepForOffline();
    loaded.abort();
    if (document.title !== frame.title) document.title = frame.title;
    address.show(frame.link, frame.push && !framed, frame.more);
  });
  for (const event of typedEarly.values()) app.send(event);
}

/** Removes the prerendered answer, which no longer belongs to the inputs. */
function withdrawAnswer() {
  const note = Object.assign(document.createElement("p"), { className: "loading", textContent: "Loading the calculator…" });
  document.querySelector(".results")?.replaceChildren(note);
}

/**
 * Shows a link's inputs in place of the prerendered scenario.
 * @param {HTMLElement} root
 */
function showLink(root) {
  withdrawAnswer();
  const link = new URLSearchParams(Address.link);
  if (link.has("view")) root.querySelector(".inputs")?.remove();
  for (const note of root.querySelectorAll(".inputs .note")) note.textContent = "\u00a0";
  for (const control of root.querySelectorAll(".inputs [name]")) {
    const name = control.getAttribute("name") ?? "";
    if (typedEarly.has(`${name} undefined`)) continue;
    // The attribute changes too, so that the first frame is seen to differ from it.
    control.setAttribute("value", link.get(name) ?? "");
    if (control instanceof HTMLSelectElement) control.replaceChildren();
    else showValue(control, link.get(name) ?? "");
  }
}

function keepForOffline() {
  if (singleFile || framed) return;
  try {
    navigator.serviceWorker.register(new URL("service-worker.js", script.src)).catch(console.warn);
  } catch {
    // Plain HTTP and blocked storage allow no service worker. The page works without one.
  }
}
