// Gives the focus a new home when a frame removes the element that had it, so
// that a reader at the keyboard need not start again from the top.

// Not an input that nobody asked for, since that would open a phone's keyboard.
const PRESSABLE = "a[href], button, summary";

/** @type {WeakMap<Element, HTMLElement>} by root, what had the focus when its dialog opened */
const openers = new WeakMap();

/**
 * @param {Element} root
 * @param {() => void} change
 */
export function keepingFocus(root, change) {
  const before = focusedIn(root);
  const inDialog = Boolean(before?.closest("dialog"));
  const homes = before ? homesOf(before, root) : [];
  change();
  const now = focusedIn(root);
  if (before && !inDialog && now?.closest("dialog")) openers.set(root, before);
  if (!before || now) return;
  for (const home of inDialog ? [openers.get(root), ...homes] : homes) {
    const target = home?.matches(`${PRESSABLE}, [name]`) ? home : home?.querySelector(PRESSABLE);
    if (target instanceof HTMLElement && target.isConnected) target.focus({ preventScroll: true });
    if (focusedIn(root)) return;
  }
}

/** @param {Element} root */
function focusedIn(root) {
  const { activeElement } = /** @type {Document | ShadowRoot} */ (root.getRootNode());
  return activeElement instanceof HTMLElement && root.contains(activeElement) ? activeElement : undefined;
}

/**
 * Lists where the focus might go, best first: the input that a fix is for, and then
 * whatever holds the element, from the inside out.
 * @param {Element} element
 * @param {Element} root
 */
function homesOf(element, root) {
  const input = !matchMedia("(pointer: coarse)").matches && element.closest("[data-for]")?.getAttribute("data-for");
  const homes = [input ? root.querySelector(`#${CSS.escape(input)}`) : null];
  for (let parent = element.parentElement; parent && root.contains(parent); parent = parent.parentElement) {
    homes.push(parent);
  }
  return homes;
}
