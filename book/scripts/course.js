// On every page and every deck of slides.

const root = document.documentElement;

(() => {
  const here = /** @type {HTMLScriptElement} */ (document.currentScript).src;

  // The explorer and the live figures follow this attribute, which is JupyterLab's.
  const passTheme = () => (document.body.dataset.jpThemeLight = String(root.matches(".light, .rust")));
  new MutationObserver(passTheme).observe(root, { attributeFilter: ["class"] });
  passTheme();

  addEventListener("load", () => {
    for (const [selector, script] of [["live-figure", "live/figures"], [".homework-bar", "homework/homework"]]) {
      if (!document.querySelector(selector) || location.pathname.endsWith("/print.html")) continue;
      const src = new URL(`../${script}-${root.lang.slice(0, 2)}.js`, here).href;
      document.head.append(Object.assign(document.createElement("script"), { src }));
    }
  });
})();

// mdBook and the slides turn the page on an arrow key, and mdBook opens the contents on a swipe. These have their own use for both.
(() => {
  const WIDE = ".picture, .table-wrapper, .formula, main p:has(img), main pre:not(:has(code)), main pre > code";
  /** @param {Event} event @param {string} selector */
  const within = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);
  /** Not the focus, which a figure loses when it draws itself again. @type {Element | null} */
  let inUse = null;
  for (const name of ["pointerdown", "focusin"]) {
    addEventListener(name, (event) => (inUse = within(event, "live-figure, attention-explorer, .picture")), true);
  }
  document.body.addEventListener("keydown", (event) => {
    // A clicker sends Page Up and Page Down.
    if (!inUse || !["Escape", "PageUp", "PageDown"].includes(event.key)) return inUse && event.stopPropagation();
    if (document.activeElement instanceof HTMLElement && root.matches(".slides")) document.activeElement.blur();
    inUse = null;
  });
  document.body.addEventListener("touchstart", (event) => within(event, `${WIDE}, live-figure`) && event.stopPropagation());

  /** The mark changes a box's height, which must not take the mark away again. @type {WeakMap<Element, number>} */
  const widths = new WeakMap();
  const marker = new ResizeObserver((entries) => entries.forEach(({ target }) => {
    if (widths.get(target) === target.clientWidth) return;
    widths.set(target, target.clientWidth);
    if (target.scrollWidth > target.clientWidth + 2) target.setAttribute("data-more", t("Scroll sideways for more →"));
    else target.removeAttribute("data-more");
  }));
  addEventListener("load", async () => {
    await document.fonts.ready;
    document.querySelectorAll(`${WIDE}, .piece:not(:has(live-figure))`).forEach((box) => marker.observe(box));
  });
})();

// The other edition has the same headings and blocks, at other heights. `?at=HEADING_BLOCK_SHARE` names a place in both.
(() => {
  const link = /** @type {HTMLAnchorElement | null} */ (document.querySelector("#mdbook-menu-bar .switch"));
  if (!link) return;
  /** Just below the menu bar. */
  const LINE = 80;
  /** @type {Element[][]} */
  const sections = [[]];
  for (const block of document.querySelectorAll("main > *")) {
    if (block.matches("h1, h2, h3")) sections.push([]);
    sections[sections.length - 1].push(block);
  }

  const aim = () => {
    const places = sections.flatMap((blocks, h) => blocks.map((block, b) => ({ h, b, box: block.getBoundingClientRect() })));
    const place = places.findLast(({ box }) => box.height && box.top <= LINE);
    link.search = place && scrollY ? `at=${place.h}_${place.b}_${Math.min((LINE - place.box.top) / place.box.height, 1).toFixed(2)}` : "";
    // The playground's state.
    link.hash = location.hash.includes("=") ? location.hash : "";
  };
  for (const name of ["click", "auxclick", "contextmenu"]) link.addEventListener(name, aim);

  const address = new URL(location.href);
  const [h, b, share] = address.searchParams.get("at")?.split("_").map(Number) ?? [];
  const block = sections[h]?.[b] ?? sections[h]?.at(-1);
  if (!block) return;
  address.searchParams.delete("at");
  history.replaceState(null, "", address);
  const arrive = () => {
    const { top, height } = block.getBoundingClientRect();
    scrollBy(0, top + share * height - LINE);
  };
  addEventListener("load", () => document.fonts.ready.then(arrive));
  // A live figure has no height until it is drawn.
  if (block.matches("live-figure")) block.addEventListener("drawn", arrive, { once: true });
})();
