/* exported subscripted, row, button, textBox, toggle, slider, menu, refill */
// The browser's own controls, which work by mouse, keyboard and touch.

/** `W_Q` as W with a small Q. Only for our own words. @param {string} text */
function subscripted(text) {
  return text.split(/_(\w+)/).map((run, n) => (n % 2 ? make("sub", {}, run) : run));
}

/** @param {(Node | string)[]} children */
function row(...children) {
  return make("div", { class: "controls" }, ...children);
}

/** @param {string} name @param {() => void} click @param {Attributes} [more] */
function button(name, click, more) {
  return make("button", { class: "action", click, ...more }, name);
}

/** @param {string} name @param {string} value @param {() => void} changed */
function textBox(name, value, changed) {
  const input = make("input", { type: "text", value, autocomplete: "off", spellcheck: false, compositionend: changed });
  // While Chinese is being composed, the box holds its spelling in Latin letters.
  input.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || changed());
  return { input, label: make("label", { class: "text" }, name, input) };
}

/** @param {string} name @param {() => void} change */
function toggle(name, change) {
  const input = make("input", { type: "checkbox", change });
  return { input, label: make("label", {}, input, ...subscripted(name)) };
}

/** @param {string} name @param {{min: number, max: number, step: number, value: number}} range @param {() => void} changed */
function slider(name, range, changed, written = (/** @type {number} */ value) => String(value)) {
  const shown = make("span", { class: "reading" }, written(range.value));
  const input = make("input", { type: "range", ...range, "aria-label": name });
  input.addEventListener("input", () => {
    shown.textContent = input.ariaValueText = written(input.valueAsNumber);
    changed();
  });
  return { input, label: make("label", { class: "slider" }, make("span", {}, name), input, shown) };
}

/** @param {string} name @param {Record<string, string>} options @param {() => void} change */
function menu(name, options, change) {
  const input = make("select", { change, "aria-label": name }, ...Object.entries(options).map(([value, text]) => new Option(text, value)));
  return { input, label: make("label", {}, name, input) };
}

/**
 * Replaces a view's content. The element with the same `data-key` gets the focus back, and each table its scroll.
 * @param {HTMLElement} view @param {(Node | string)[]} children
 */
function refill(view, ...children) {
  const focused = view.querySelector(":focus")?.getAttribute("data-key");
  const scrolls = [...view.querySelectorAll(".scroll")].map((table) => table.scrollLeft);
  view.replaceChildren(...children);
  view.querySelectorAll(".scroll").forEach((table, n) => scrolls[n] && (table.scrollLeft = scrolls[n]));
  if (focused) /** @type {HTMLElement | null} */ (view.querySelector(`[data-key="${focused}"]`))?.focus({ preventScroll: true });
}
