// Helpers that the tests put in every page.
(() => {
  const PATIENCE_MS = 60_000;
  const ADDRESS_LAG_MS = 150;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  const probe = {
    all(selector) {
      const shadows = [...document.querySelectorAll("ridgepoint-calculator")].flatMap((e) => e.shadowRoot ?? []);
      return [document, ...shadows].flatMap((root) => [...root.querySelectorAll(selector)]);
    },

    one(selector) {
      const [element] = probe.all(selector);
      if (!element) throw new Error(`nothing matches ${selector}`);
      return element;
    },

    labelled(label) {
      const candidates = probe.all("button, a, summary, [role=option]").filter((e) => e.checkVisibility());
      const element = candidates.find((e) => e.textContent.replace(/\s+/g, " ").startsWith(label));
      if (!element) throw new Error(`nothing is labelled ${label}`);
      return element;
    },

    async centre(element) {
      element.scrollIntoView({ block: "center", inline: "nearest" });
      await painted();
      const { x, y, width, height } = element.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    },

    async until(condition) {
      for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await pause(10)) {
        const value = await condition();
        if (value) return value;
      }
      throw new Error(`still false: ${condition}\n${probe.all(".rp").map((e) => e.innerText)}`);
    },

    async settle() {
      const inSight = (root) => root.dataset.state || root.getBoundingClientRect().top < innerHeight;
      const resting = (root) => ["idle", "failed", "still"].includes(root.dataset.state);
      await painted();
      await probe.until(() => probe.all(".rp").filter(inSight).every(resting));
    },

    async link() {
      await pause(ADDRESS_LAG_MS);
      return location.hash.slice(1);
    },

    // Focuses an input, and returns whether the text is still to be typed.
    prepare(name, text) {
      const input = probe.one(`[name="${name}"]`);
      for (let e = input.closest("details"); e; e = e.parentElement.closest("details")) e.open = true;
      input.focus();
      if (text && input.matches("textarea, [type=text]")) {
        input.select();
        return true;
      }
      if (input.type === "checkbox") input.checked = text === "true";
      else input.value = text;
      input.dispatchEvent(new Event("input")); // which, as from many a script, does not bubble
      return false;
    },

    drop(target, files) {
      const dataTransfer = new DataTransfer();
      for (const [name, content] of Object.entries(files)) dataTransfer.items.add(new File([content], name));
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },

    catchDownload() {
      const { createObjectURL } = URL;
      let blob;
      probe.download = undefined;
      URL.createObjectURL = (object) => createObjectURL((blob = object));
      HTMLAnchorElement.prototype.click = async function () {
        probe.download = [this.download, await blob.text()];
      };
    },
  };
  window.probe = probe;
})();
