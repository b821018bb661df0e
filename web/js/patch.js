// Brings the DOM in line with new HTML by changing only what differs, so that
// focus, selection, scroll positions and drags survive.
import { keepingFocus } from "./focus.js";

/**
 * @param {Element} root
 * @param {DocumentFragment} frame of ui.App, in which a region marked data-same is as it was
 */
export function patch(root, frame) {
  /** @type {Regions} */
  const regions = new Map();
  for (const region of root.querySelectorAll("[data-region]")) {
    regions.set(region.getAttribute("data-region"), region);
  }
  keepingFocus(root, () => {
    patchChildren(root, frame, regions);
    for (const dialog of root.querySelectorAll("dialog")) {
      if (!dialog.open) dialog.showModal();
    }
  });
  root.querySelector('[role="option"][aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
}

/** @typedef {Map<string | null, Element>} Regions */

/**
 * @param {Element} parent
 * @param {ParentNode} wanted
 * @param {Regions} regions
 */
function patchChildren(parent, wanted, regions) {
  // A region may move out from among the nodes still to come, so the place is kept by the last that is done.
  /** @type {ChildNode | undefined} */
  let done;
  const cursor = () => (done ? done.nextSibling : parent.firstChild);
  for (const next of [...wanted.childNodes]) {
    const match = findMatch(cursor(), next);
    if (match) {
      removeRange(cursor(), match);
      patchNode(match, next, regions);
      done = match;
    } else {
      parent.insertBefore(next, cursor());
      if (next instanceof Element) restoreRegions(next, regions);
      done = cursor() ?? undefined;
    }
  }
  removeRange(cursor(), null);
}

/**
 * Finds the first node from cursor on that can become wanted. It never looks
 * past the node that holds the focus, which would then be removed.
 * @param {ChildNode | null} cursor
 * @param {Node} wanted
 */
function findMatch(cursor, wanted) {
  const key = keyOf(wanted);
  for (let node = cursor; node; node = node.nextSibling) {
    if (keyOf(node) === key) return node;
    if (!(wanted instanceof Element)) break;
    if (node instanceof Element && node.matches(":focus-within") && followedBy(wanted, keyOf(node))) break;
  }
  return null;
}

/**
 * @param {Element} element
 * @param {string} key
 */
function followedBy(element, key) {
  let sibling = element.nextElementSibling;
  while (sibling && keyOf(sibling) !== key) sibling = sibling.nextElementSibling;
  return sibling !== null;
}

/** @param {Node} node */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const name = node.getAttribute("data-region") ?? node.getAttribute("data-key") ?? node.getAttribute("name");
  return `${node.nodeName} ${name ?? node.getAttribute("class")?.split(" ", 1)[0]}`;
}

/**
 * @param {ChildNode | null} from
 * @param {ChildNode | null} until
 */
function removeRange(from, until) {
  while (from && from !== until) {
    const next = from.nextSibling;
    from.remove();
    from = next;
  }
}

/**
 * Moves unchanged regions into a subtree that is new to the page.
 * @param {Element} element
 * @param {Regions} regions
 */
function restoreRegions(element, regions) {
  for (const stub of element.hasAttribute("data-same") ? [element] : element.querySelectorAll("[data-same]")) {
    stub.replaceWith(regions.get(stub.getAttribute("data-region")) ?? "");
  }
}

/**
 * @param {Node} node
 * @param {Node} wanted
 * @param {Regions} regions
 */
function patchNode(node, wanted, regions) {
  if (!(node instanceof Element && wanted instanceof Element)) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  if (wanted.hasAttribute("data-same") || node.isEqualNode(wanted)) return;
  const before = renderedValue(node);
  const after = renderedValue(wanted);
  patchAttributes(node, wanted);
  patchChildren(node, wanted, regions);
  // A list picks an option for itself when its options change.
  if (after !== before || node instanceof HTMLSelectElement) showValue(node, after);
}

/**
 * @param {Element} element
 * @param {Element} wanted
 */
function patchAttributes(element, wanted) {
  // Whether a disclosure is open is the reader's choice, until it is newly revealed.
  if (wanted.hasAttribute("data-reveal") && !element.hasAttribute("data-reveal")) element.setAttribute("open", "");
  for (const name of element.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const name of wanted.getAttributeNames()) {
    const value = wanted.getAttribute(name) ?? "";
    if (name !== "open" && element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
}

/**
 * The value that a control's HTML gives it, whatever has been typed since.
 * @param {Element} element
 */
function renderedValue(element) {
  if (element instanceof HTMLSelectElement) return element.querySelector("[selected]")?.getAttribute("value") ?? "";
  if (element instanceof HTMLTextAreaElement) return element.defaultValue;
  if (!(element instanceof HTMLInputElement)) return "";
  return element.type === "checkbox" ? String(element.defaultChecked) : element.defaultValue;
}

/**
 * @param {Element} element
 * @param {string} value
 */
export function showValue(element, value) {
  const control = /** @type {HTMLInputElement} */ (element);
  if (control.type === "checkbox") control.checked = value === "true";
  else if (control.value !== value) control.value = value;
}
