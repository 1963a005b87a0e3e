/* exported make, shape, note, spliced, tint, roam, followTheme */
// All text goes in as text nodes, never as HTML.

/** @typedef {Record<string, string | number | boolean | (() => void)>} Attributes A function listens for its event. */

/** @template {Element} E @param {E} node @param {Attributes} attributes @param {(Node | string)[]} children */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, String(value));
  }
  node.append(...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {(Node | string)[]} children
 */
function make(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {(Node | string)[]} children */
function note(...children) {
  return make("p", { class: "note" }, ...children);
}

/** A message with a node in each `{name}`. @param {string} message @param {Record<string, Node | string>} nodes */
function spliced(message, nodes) {
  return message.split(/\{(\w+)\}/).map((run, n) => (n % 2 ? nodes[run] : run));
}

/** @param {number} weight */
function tint(weight) {
  return `rgba(40, 130, 200, ${0.6 * weight})`;
}

/**
 * Makes a group of buttons one stop for Tab, with the arrow keys moving inside it.
 * @param {HTMLElement[]} buttons @param {number} across @param {number} start
 */
function roam(buttons, across, start) {
  /** @type {Record<string, number>} */
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across };
  buttons.forEach((button, index) => {
    button.tabIndex = index === start ? 0 : -1;
    button.addEventListener("focus", () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1)));
    button.addEventListener("keydown", (event) => {
      if (!moves[event.key]) return;
      event.preventDefault();
      buttons[index + moves[event.key]]?.focus();
    });
  });
}

/** JupyterLab's theme where there is one, and otherwise the system's. @param {HTMLElement} element */
function followTheme(element) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const light = document.body.dataset.jpThemeLight;
    element.toggleAttribute("dark", light ? light === "false" : system.matches);
  };
  system.addEventListener("change", follow);
  new MutationObserver(follow).observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  follow();
}
