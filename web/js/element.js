// <ridgepoint-calculator>: the calculator inside another page.
import { answerInside, box, placeholder, showsCard } from "./placeholder.js";
import { release, site, successor } from "./release.js";

// Attributes that any element may carry, or that frameworks add. Go judges all the others.
const HOST_ATTRIBUTE =
  /^(id|class|style|title|lang|dir|slot|part|exportparts|hidden|inert|role|tabindex|translate|markdown|name|width|height|align|is|key|ref|site|(data-|aria-|v-|x-|ng-|hx-|on|_|@|[^:]*:).*)$/;

// The first signs that a reader is reaching for a control.
const REACHING = ["pointermove", "pointerdown", "focusin", "input"];

export function defineElement() {
  let running = release;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(running.styles);
  /** @type {Set<Calculator>} */
  const started = new Set();

  class Calculator extends HTMLElement {
    #root = box("rp", box("screen"));
    /** @type {import("./app.js").App | undefined} */
    #app;
    /** The reader's edits outlive a move within the page. */
    #link = "";
    /** The attributes as they were last acted on. */
    #question = "";
    #attributes = new MutationObserver(() => this.#changed());
    #visibility = new IntersectionObserver((entries) => entries.some((e) => e.isIntersecting) && this.#seen(), {
      rootMargin: "200px",
    });

    /** @type {import("../ridgepoint.js").Result | undefined} */
    result;

    constructor() {
      super();
      const shadow = this.attachShadow({ mode: "open" });
      shadow.adoptedStyleSheets = [sheet];
      shadow.append(this.#root);
      // Outside the shadow root, a key typed into an input looks like one of the host's shortcuts.
      for (const type of ["keydown", "keypress", "keyup"]) {
        shadow.addEventListener(type, (event) => {
          if (/** @type {Element} */ (event.target).matches("input, select, textarea")) event.stopPropagation();
        });
      }
      // Captured, so that the app which this starts still hears the event.
      for (const type of REACHING) shadow.addEventListener(type, (event) => this.#reached(event), { capture: true });
      this.#attributes.observe(this, { attributes: true });
    }

    connectedCallback() {
      this.#wait();
    }

    disconnectedCallback() {
      this.#visibility.disconnect();
      this.#stop();
    }

    /** The attributes that are the calculator's, as a link. */
    #read() {
      const names = this.getAttributeNames().filter((name) => !HOST_ATTRIBUTE.test(name));
      return new URLSearchParams(names.map((name) => [name, this.getAttribute(name) ?? ""]));
    }

    get #site() {
      const given = this.getAttribute("site");
      return given ? new URL(given, document.baseURI).href.split("#")[0] : site;
    }

    /** Shows what can be shown without the module, until the element comes into view. */
    #wait() {
      this.#question = this.#read().toString();
      if (!this.#link) this.#showPlaceholder();
      this.#visibility.disconnect();
      this.#visibility.observe(this);
    }

    #showPlaceholder() {
      const attributes = this.#read();
      const answer = answerInside(this, attributes);
      this.#root.firstElementChild?.replaceChildren(placeholder(answer, attributes, this.#site));
      this.#root.classList.toggle("answered", Boolean(answer));
      if (answer && showsCard(attributes)) this.#root.dataset.state = "still";
      else delete this.#root.dataset.state;
    }

    #seen() {
      this.#visibility.disconnect();
      // An element that is defined before it is parsed gets its children late.
      if (!this.#link && !this.#app && !this.#root.classList.contains("answered")) this.#showPlaceholder();
      if (this.#root.dataset.state !== "still") this.#start();
    }

    /** @param {Event} event */
    #reached({ type, target }) {
      if (this.#link || !(target instanceof Element && target.closest(".mini-controls, button"))) return;
      if (type === "input") this.#root.classList.add("outdated");
      this.#start();
    }

    #start() {
      if (this.#app || !this.isConnected) return;
      // The separator keeps an element without attributes apart from an app that is no element.
      const options = { link: this.#link, attributes: `${this.#question}&`, site: this.#site, embedded: true };
      this.#app = new running.App(this.#root, running.runtime, options, (frame) => this.#heard(frame), Calculator.#upgrade);
      started.add(this);
    }

    #stop() {
      const unsent = this.#app?.close() ?? [];
      this.#app = undefined;
      started.delete(this);
      return unsent;
    }

    /** Moves every element to the host's present release, if that is no longer this one. */
    static async #upgrade() {
      const library = await successor(running.wasmFile);
      if (!library || library.release.wasmFile === running.wasmFile) return;
      running = library.release;
      sheet.replaceSync(running.styles);
      for (const element of [...started]) {
        const unsent = element.#stop();
        element.#start();
        for (const event of unsent) element.#app?.send(event);
      }
    }

    /** @param {import("./protocol.js").Frame} frame */
    #heard(frame) {
      if (!this.#link) {
        this.#root.classList.remove("answered", "outdated");
        this.querySelector(":scope > [data-for]")?.remove(); // It will not follow the reader's edits.
      }
      this.#link = frame.link;
      if (!frame.outcome) return;
      const detail = JSON.parse(frame.outcome);
      this.result = detail.result;
      const type = detail.error ? "ridgepoint-error" : "ridgepoint-result";
      // A listener may change this element, so it runs once the frame is done.
      queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true })));
    }

    #changed() {
      const question = this.#read().toString();
      if (question === this.#question) return;
      this.#question = question;
      if (this.#app) {
        if (!this.#link) this.#root.classList.add("outdated");
        this.#app.send({ action: "attributes", arg: `${question}&` });
      } else {
        this.#link = "";
        if (this.isConnected) this.#wait();
      }
    }
  }

  customElements.define("ridgepoint-calculator", Calculator);
}
