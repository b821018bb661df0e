// In an element, a link to "#..." would lead to the host's page.

/**
 * Points a frame's links at the full calculator, for a new tab or a copied address.
 * Where there is none, a link within the view becomes a button, and any other goes.
 * @param {ParentNode} frame
 * @param {import("./protocol.js").Options} options
 */
export function aimLinks(frame, { site, link }) {
  /** @type {(link: string) => string | null} */
  const viewOf = (link) => new URLSearchParams(link).get("view");
  for (const anchor of frame.querySelectorAll("a[data-link]")) {
    const target = anchor.getAttribute("data-link") ?? "";
    if (site) {
      anchor.setAttribute("href", `${site}#${target}`);
    } else if (viewOf(target) === viewOf(link)) {
      anchor.removeAttribute("href");
      Object.assign(anchor, { role: "button", tabIndex: 0 });
    } else {
      anchor.replaceWith(...(anchor.matches(".button") ? [] : anchor.childNodes));
    }
  }
}
