// Decides where one edit ends and the next begins, which is where Back stops.

const PAUSE_MS = 1500;

/**
 * An edit is a drag of a slider, or a run of keystrokes in one input. A run ends at
 * a pause, and where the reader starts to delete or types over a selection.
 */
export class Edits {
  /** @type {Element | undefined} */
  #control;
  #timeMs = 0;
  #deleting = false;

  /**
   * Looks at a keystroke before it changes the text.
   * @param {InputEvent} event
   * @param {HTMLInputElement} control
   */
  expect(event, control) {
    const deleting = event.inputType.startsWith("delete");
    if (control.selectionStart !== control.selectionEnd || (deleting && !this.#deleting)) this.finish();
    this.#deleting = deleting;
  }

  /**
   * Notes that a control's value has changed, and returns whether that continues an edit.
   * @param {Event} event
   * @param {HTMLInputElement} control
   */
  note(event, control) {
    const typing = event instanceof InputEvent && event.timeStamp - this.#timeMs < PAUSE_MS;
    const continues = control === this.#control && (typing || control.type === "range");
    [this.#control, this.#timeMs] = [control, event.timeStamp];
    return continues;
  }

  finish() {
    this.#control = undefined;
  }
}
