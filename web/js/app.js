// Runs one ui.App under one root: events in, frames out.
import { listen } from "./events.js";
import { createHost } from "./host.js";
import { aimLinks } from "./links.js";
import { patch } from "./patch.js";
import { Readout } from "./readout.js";

/** @import { AppEvent, Frame, Options } from "./protocol.js" */
/** @import { Program, Runtime } from "./runtime.js" */

// A hidden tab paints no frames, so waiting for one must time out.
const PAINT_TIMEOUT_MS = 50;
const TICK = { action: "tick" };
const RESTARTED = "The calculator met an internal error and has restarted with your inputs.";
const UNDONE = "That change stopped the calculator twice, so it has been undone.";

/**
 * The root's data-state is "loading", "busy" while a frame is still to come,
 * "idle" or "failed".
 */
export class App {
  #root;
  #screen;
  #runtime;
  #options;
  #onFrame;
  #onAbsent;
  #readout;
  #stop = new AbortController();
  /** @type {{ program: Program, id: number } | undefined} */
  #mounted;
  /** @type {AppEvent[]} events that wait for the module */
  #queue = [];
  /** @type {File[]} */
  #picked = [];
  #patching = false;
  /** The module has failed to arrive. */
  #absent = false;
  #ticket = 0;
  #crashes = 0;
  #soundLink = "";

  /**
   * @param {HTMLElement} root of class rp, with the screen as its first child
   * @param {Runtime} runtime
   * @param {Options} options
   * @param {(frame: Frame) => void} onFrame
   * @param {() => Promise<void>} [onAbsent] may find another way, and close the app, when the module fails to arrive
   */
  constructor(root, runtime, options, onFrame, onAbsent) {
    this.#root = root;
    this.#screen = /** @type {Element} */ (root.firstElementChild);
    this.#runtime = runtime;
    this.#options = options;
    this.#onFrame = onFrame;
    this.#onAbsent = onAbsent;
    const send = this.send.bind(this);
    listen(root, send, this.#stop.signal);
    this.#readout = new Readout(root, send, this.#stop.signal);
    // One app's retry serves all that share the runtime.
    runtime.addEventListener("start", () => this.#absent && void this.#start(), { signal: this.#stop.signal });
    void this.#start();
  }

  /** @type {import("./events.js").Send} */
  send(event, picked) {
    // Removing an element can blur it, which is not the reader's doing.
    if (this.#patching) return;
    if (picked) this.#picked = picked.map(({ file }) => file);
    if (event.action === "attributes") this.#options.attributes = event.arg;
    if (!this.#mounted) {
      this.#queue.push(event);
      return;
    }
    const { program, id } = this.#mounted;
    let frame;
    try {
      frame = program.use((go) => go.send(id, event));
    } catch (error) {
      this.#recover(error, event);
      return;
    }
    this.#show(frame, event);
  }

  /** Frees the app's listeners and its state in Go, and returns the events that never reached it. */
  close() {
    this.#stop.abort();
    const mounted = this.#mounted;
    this.#mounted = undefined;
    if (mounted && !mounted.program.dead) mounted.program.use((go) => go.unmount(mounted.id));
    this.#root.querySelector(".load-failure")?.remove();
    return this.#queue;
  }

  async #start() {
    this.#absent = false;
    this.#root.dataset.state = "loading";
    this.#root.querySelector(".load-failure")?.remove();
    const program = await this.#runtime.program().catch(async (error) => {
      await this.#onAbsent?.();
      this.#absent = true;
      if (!this.#stop.signal.aborted) this.#fail(error);
    });
    if (!program || this.#stop.signal.aborted) return;
    const host = createHost(
      () => this.#picked,
      () => this.#tickSoon(false),
    );
    try {
      this.#mounted = { program, id: program.use((go) => go.mount(host, this.#options)) };
    } catch (error) {
      this.#recover(error, TICK);
      return;
    }
    this.send(TICK);
    for (const event of this.#queue.splice(0)) this.send(event);
  }

  /**
   * @param {Frame} frame
   * @param {AppEvent} cause
   */
  #show(frame, cause) {
    this.#options = { ...this.#options, link: frame.link, notice: "" };
    if (frame.html) this.#patch(frame.html);
    this.#root.dataset.state = frame.more || frame.waiting ? "busy" : "idle";
    if (frame.more) this.#tickSoon(cause !== TICK);
    else if (this.#queue.length === 0) [this.#crashes, this.#soundLink] = [0, frame.link];
    this.#onFrame(frame);
  }

  /** @param {string} html */
  #patch(html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    if (this.#options.embedded) aimLinks(template.content, this.#options);
    this.#patching = true;
    try {
      patch(this.#screen, template.content);
    } finally {
      this.#patching = false;
    }
    this.#readout.refresh();
  }

  /**
   * Asks for the next frame, in place of any that was asked for before.
   * @param {boolean} afterPaint
   */
  #tickSoon(afterPaint) {
    const ticket = ++this.#ticket;
    const tick = () => {
      if (ticket !== this.#ticket || !this.#mounted) return;
      this.#ticket++;
      this.send(TICK);
    };
    if (!afterPaint) return inNextTask(tick);
    requestAnimationFrame(() => inNextTask(tick));
    setTimeout(tick, PAINT_TIMEOUT_MS);
  }

  /**
   * Starts again and gives the event one more try. If that fails too, it goes
   * back to the last link that was shown in full.
   * @param {unknown} error
   * @param {AppEvent} event
   */
  #recover(error, event) {
    console.error(error);
    this.#mounted = undefined;
    this.#crashes++;
    if (this.#crashes === 1) {
      this.#options.notice = RESTARTED;
      this.#queue.unshift(event);
    } else if (this.#crashes === 2) {
      this.#options = { ...this.#options, link: this.#soundLink, notice: UNDONE };
      this.#queue = [];
      this.#patch(""); // or the input would go on showing the change
    } else {
      this.#fail(error);
      return;
    }
    void this.#start();
  }

  /** @param {unknown} error */
  #fail(error) {
    const notice = Object.assign(document.createElement("div"), { className: "load-failure notice failure", role: "alert" });
    const reason = error instanceof Error ? error.message : String(error);
    const message = Object.assign(document.createElement("p"), { textContent: `The calculator could not start: ${reason}.` });
    const retry = Object.assign(document.createElement("button"), { className: "button", textContent: "Try again" });
    retry.addEventListener("click", () => void this.#start());
    notice.append(message, retry);
    this.#root.append(notice);
    this.#root.dataset.state = "failed";
  }
}

/**
 * Browsers hold back a chain of timers, but not of messages.
 * @param {() => void} run
 */
function inNextTask(run) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    run();
  };
  port2.postMessage(null);
}
