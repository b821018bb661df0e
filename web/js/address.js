// Keeps the address bar and the app's link in step.

// Browsers ignore or refuse a page that rewrites its address too often.
const REWRITE_GAP_MS = 120;

export class Address {
  /** @type {string | undefined} */
  #shown;
  /** @type {string | undefined} */
  #held;
  /** @type {string | undefined} a new step of the history, which waits for the next frame */
  #step;
  #resting = false;

  /** @param {(link: string) => void} onNavigate is told of Back, Forward and edits of the address */
  constructor(onNavigate) {
    addEventListener("hashchange", () => {
      this.#held = this.#shown = this.#step = undefined;
      onNavigate(Address.link);
    });
  }

  static get link() {
    return location.hash.slice(1);
  }

  /**
   * The first link after a navigation only restates the address, which stays as
   * the reader gave it. An empty one is filled in, so that a bookmark outlives a new default.
   * @param {string} link
   * @param {boolean} push whether Back should return to the link before
   * @param {boolean} more whether another frame is about to come. A push is slow, so it lets this one be painted first.
   */
  show(link, push, more) {
    this.#push();
    const restated = this.#shown === undefined ? Address.link !== "" : this.#shown === link;
    this.#shown = link;
    if (restated) return;
    if (push) {
      this.#flush();
      this.#step = link;
      if (!more) this.#push();
      return;
    }
    this.#held = link;
    if (!this.#resting) this.#flush();
  }

  #push() {
    if (this.#step !== undefined) history.pushState(null, "", `#${this.#step}`);
    this.#step = undefined;
  }

  #flush() {
    this.#resting = this.#held !== undefined;
    if (!this.#resting) return;
    history.replaceState(null, "", `#${this.#held}`);
    this.#held = undefined;
    setTimeout(() => this.#flush(), REWRITE_GAP_MS);
  }
}
