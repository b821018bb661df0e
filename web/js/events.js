// Turns what the reader does under a root into the events of ui.App.
import { Edits } from "./edits.js";

/** @import { AppEvent } from "./protocol.js" */
/** @typedef {{ path: string, file: File }} Picked */
/** @typedef {(event: AppEvent, picked?: Picked[]) => void} Send */

// A folder with more files than this was dropped by mistake; Go says so.
const MAX_FILES = 5000;
const ACTIVE = "[data-link], [data-action]:not(input, select, textarea)";
// A dialog's close does not bubble, and nor need the events that a script fires.
const CAPTURED = ["close", "input", "change"];

/**
 * @param {HTMLElement} root
 * @param {Send} send
 * @param {AbortSignal} signal removes the listeners
 */
export function listen(root, send, signal) {
  /** @type {<K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K], target: HTMLInputElement) => void) => void} */
  const on = (type, listener) =>
    root.addEventListener(type, (event) => listener(event, /** @type {HTMLInputElement} */ (event.target)), {
      signal,
      capture: CAPTURED.includes(type),
    });

  /** @type {(target: HTMLInputElement, key: string) => boolean} */
  const sendKey = (target, key) => {
    const wanted = target.dataset.keys?.split(" ").includes(key) ?? false;
    if (wanted) send({ ...inputEvent(target), key });
    return wanted;
  };

  const edits = new Edits();
  on("beforeinput", (event, target) => edits.expect(event, target));
  on("input", (event, target) => {
    if (target.type !== "file") send({ ...inputEvent(target), continues: edits.note(event, target) });
  });
  on("change", (event, target) => {
    edits.finish();
    if (target.type !== "file") {
      // Some scripts and assistive tools change a value without an input event.
      // The browser's own change comes on blur, when the value may have been superseded.
      if (!event.isTrusted && !target.dataset.keys) send(inputEvent(target));
      return;
    }
    const picked = [...(target.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
    target.value = ""; // so that the same file can be picked again
    sendFiles(target.closest("[data-drop]"), picked, send);
  });
  ignoreSecondClicks(root, signal);
  on("click", (event, target) => {
    if (target instanceof HTMLDialogElement && event.detail > 0 && isOutside(event, target)) target.close();
    else if (target.matches("input")) sendKey(target, "click");
    else if (!(event.ctrlKey || event.metaKey || event.shiftKey) && activate(target, send)) event.preventDefault();
  });
  on("keydown", (event, target) => {
    if (!event.isComposing && sendKey(target, event.key)) event.preventDefault();
    else if (event.key === "Enter" && target.matches("a:not([href])")) activate(target, send);
  });
  on("focusin", (_, target) => {
    if (target.role === "combobox") target.select();
    // Help follows the keyboard. It takes room from the list, which must then show the input still.
    const byKeyboard = Boolean(target.closest(".inputs:not(:hover)"));
    const help = root.querySelector(".input-help");
    if (help) help.textContent = byKeyboard ? target.getAttribute("aria-description") : "";
    if (byKeyboard) target.scrollIntoView({ block: "nearest" });
  });
  on("focusout", (_, target) => sendKey(target, "blur"));
  on("mousedown", (event, target) => {
    if (target.closest('[role="listbox"]')) event.preventDefault(); // the focus stays in the combobox
  });
  on("close", (_, target) => send({ action: target.dataset.close ?? "" }));

  /** @type {(event: DragEvent, target: Element) => Element | undefined} */
  const zoneFor = (event, target) =>
    event.dataTransfer?.types.includes("Files")
      ? (target.closest("[data-drop]") ?? [...root.querySelectorAll("[data-drop]")].at(-1))
      : undefined;
  on("dragover", (event, target) => {
    if (!zoneFor(event, target)) return;
    event.preventDefault();
    root.classList.add("dragging");
  });
  on("dragleave", () => root.classList.remove("dragging"));
  on("drop", async (event, target) => {
    root.classList.remove("dragging");
    const zone = zoneFor(event, target);
    if (!zone || !event.dataTransfer) return;
    event.preventDefault();
    sendFiles(zone, await dropped(event.dataTransfer), send);
  });
}

/**
 * The first click of a double click changes the page, so the second would land on
 * something that the reader has not seen. Only a toggle may be pressed twice.
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
function ignoreSecondClicks(root, signal) {
  /** @type {Element | null} */
  let first = null;
  /** @param {MouseEvent} event */
  const filter = (event) => {
    const source = /** @type {Element} */ (event.target).closest(`${ACTIVE}, .plot`);
    if (event.detail < 2) first = source;
    else if (first && !(source === first && first.matches(".chip[aria-pressed]"))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  root.addEventListener("click", filter, { signal, capture: true });
}

/**
 * The event for a control's present value.
 * @param {HTMLInputElement} control
 * @returns {AppEvent}
 */
export function inputEvent(control) {
  const value = control.type === "checkbox" ? (control.checked ? "true" : "") : control.value;
  return { action: control.dataset.action ?? "input", arg: control.dataset.arg, name: control.name, value };
}

/**
 * Sends the link or action of target, or of what holds it, if there is one.
 * @param {Element} target
 * @param {Send} send
 */
export function activate(target, send) {
  const source = target.closest(ACTIVE);
  if (!(source instanceof HTMLElement || source instanceof SVGElement)) return false;
  const { link, action = "", arg } = source.dataset;
  if (action === "print") print();
  else send(link === undefined ? { action, arg } : { action: "open", arg: link });
  return true;
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
function isOutside({ clientX: x, clientY: y }, element) {
  const box = element.getBoundingClientRect();
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

/**
 * @param {Element | null} zone
 * @param {Picked[]} picked
 * @param {Send} send
 */
function sendFiles(zone, picked, send) {
  if (!zone || picked.length === 0) return;
  picked.sort((a, b) => (a.path < b.path ? -1 : 1));
  const files = picked.slice(0, MAX_FILES + 1).map(({ path, file }) => ({ path, size: file.size }));
  send({ action: zone.getAttribute("data-drop") ?? "", files }, picked);
}

/**
 * Lists the files of a drop, and those inside its folders.
 * @param {DataTransfer} transfer
 */
async function dropped(transfer) {
  /** @type {Picked[]} */
  const picked = [];
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (const item of transfer.items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) entries.push(entry);
    else if (file) picked.push({ path: file.name, file });
  }
  for (const entry of entries) {
    if (picked.length > MAX_FILES) break;
    if (entry.isDirectory) {
      entries.push(...(await list(/** @type {FileSystemDirectoryEntry} */ (entry))));
    } else {
      const file = await new Promise(/** @type {FileSystemFileEntry} */ (entry).file.bind(entry));
      picked.push({ path: entry.fullPath.slice(1), file });
    }
  }
  return picked;
}

/** @param {FileSystemDirectoryEntry} folder */
async function list(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise(reader.readEntries.bind(reader));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}
