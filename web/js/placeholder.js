// What an element shows until the module runs: the answer inside it, or an empty card.

const DEFAULT_CONTROLS = 4; // as many as the card shows by default
const FIGURES = 4;

/**
 * The card that was written into an element, if it still answers the attributes.
 * @param {Element} element
 * @param {URLSearchParams} attributes
 */
export function answerInside(element, attributes) {
  const card = element.querySelector(":scope > [data-for]");
  if (!card) return undefined;
  const [written, present] = [card.getAttribute("data-for") ?? "", attributes].map((source) => {
    const question = new URLSearchParams(source);
    question.delete("theme");
    question.sort();
    return question.toString();
  });
  return written === present ? card : undefined;
}

/**
 * Lays a card out as the first frame will, so that nothing moves and an input keeps the focus.
 * @param {Element | undefined} answer
 * @param {URLSearchParams} attributes
 * @param {string} site the address of the full calculator, or ""
 */
export function placeholder(answer, attributes, site) {
  const card = answer ? withInputs(answer, site) : emptyCard(attributes.get("controls"));
  const view = box("view stack", box("stack", card));
  view.firstElementChild?.setAttribute("data-key", "card");
  const app = showsCard(attributes) ? box("app bare", view) : box("app framed", ...(answer ? [view] : []));
  app.dataset.theme = attributes.get("theme") ?? "";
  return app;
}

/** @param {URLSearchParams} attributes */
export function showsCard(attributes) {
  return (attributes.get("view") || "card") === "card";
}

/**
 * @param {Element} answer
 * @param {string} site
 */
function withInputs(answer, site) {
  const card = /** @type {Element} */ (answer.cloneNode(true));
  const inputs = card.querySelector("template");
  // A framework that builds the page node by node puts a template's content among its children.
  inputs?.replaceWith(inputs.content, ...inputs.childNodes);
  const link = card.querySelector("a");
  if (link && site) link.href = site + link.hash;
  else link?.remove();
  return card;
}

/** @param {string | null} controls */
function emptyCard(controls) {
  const named = controls?.split(/[\s,]+/).filter((name) => name && name !== "none");
  /** @type {(count: number, className: string) => HTMLElement[]} */
  const blanks = (count, className) => Array.from({ length: count }, () => box(className));
  return box(
    "mini",
    box("mini-head"),
    box("mini-controls", ...blanks(named?.length ?? DEFAULT_CONTROLS, "field")),
    box("mini-answer", box("figures", ...blanks(FIGURES, "figure")), box("mini-verdict")),
  );
}

/**
 * @param {string} className
 * @param {Node[]} children
 */
export function box(className, ...children) {
  const element = Object.assign(document.createElement("div"), { className });
  element.append(...children);
  return element;
}
