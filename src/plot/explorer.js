// A custom element with a shadow root: any number can share a page, and no style leaks in or out.
// All text goes in as text nodes, never as HTML.
(() => {
  if (customElements.get("attention-explorer")) return;
  const STYLE = `/* explorer.css */`;
  const ROW = 22;

  function make(tag, attributes, ...children) {
    const isSvg = tag === "svg" || tag === "line";
    const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") node.addEventListener(name, value);
      else node.setAttribute(name, value);
    }
    node.append(...children);
    return node;
  }

  /** Undoes `packed` in explorer.rs. */
  function unpack([columns, step, text]) {
    const bytes = new DataView(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
    return Array.from({ length: bytes.byteLength / 2 / columns }, (_, i) =>
      Array.from({ length: columns }, (_, j) => {
        const n = bytes.getInt16(2 * (i * columns + j), true);
        return n === -32768 ? -Infinity : n * step;
      }));
  }

  const number = (x, digits = 2) => (x === -Infinity ? "masked" : x.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−"));
  const tint = (weight) => `rgba(0, 114, 178, ${0.6 * weight})`;

  /** Makes a group of buttons one stop for Tab, with the arrow keys moving inside it. */
  function roam(buttons, across, start) {
    buttons.forEach((button, index) => {
      button.tabIndex = index === start ? 0 : -1;
      button.addEventListener("focus", () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1)));
      button.addEventListener("keydown", (event) => {
        const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
        if (!move) return;
        event.preventDefault();
        buttons[index + move]?.focus();
      });
    });
  }

  function thumbnail(alpha) {
    const canvas = make("canvas", { width: alpha[0].length, height: alpha.length });
    const pen = canvas.getContext("2d");
    alpha.forEach((row, i) => row.forEach((weight, j) => {
      pen.fillStyle = `rgba(8, 60, 130, ${weight})`;
      pen.fillRect(j, i, 1, 1);
    }));
    return canvas;
  }

  customElements.define("attention-explorer", class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      this.data = JSON.parse(this.dataset.attention);
      const menu = (name, change) => make("select", { name, change });
      const pickHead = () => this.showHead(this.blockMenu.selectedIndex, this.headMenu.selectedIndex);
      this.kindMenu = menu("kind", () => this.showKind());
      this.kindMenu.append(...this.data.kinds.map((kind) => new Option(kind.name)));
      [this.blockMenu, this.headMenu] = [menu("block", pickHead), menu("head", pickHead)];
      [this.overview, this.tokens, this.arithmetic] = ["overview", "tokens", "scroll"].map((name) => make("div", { class: name }));
      this.hint = make("p", { class: "note" });
      this.attachShadow({ mode: "open" }).append(
        make("style", {}, STYLE),
        make("p", {}, "Output: ", make("b", {}, this.data.translation)),
        ...this.data.notes.map((note) => make("p", { class: "note" }, note)),
        make("p", {}, make("label", {}, "Attention", this.kindMenu), make("label", {}, "Block", this.blockMenu), make("label", {}, "Head", this.headMenu)),
        make("div", { class: "views" },
          make("div", {}, make("h2", {}, "All heads"), make("p", { class: "note" }, "In each, rows are keys and columns are queries."), this.overview),
          make("div", {}, make("h2", {}, "This head"), this.hint, this.tokens)),
        this.arithmetic);
      this.showKind();
    }

    showKind() {
      this.kind = this.data.kinds[this.kindMenu.selectedIndex];
      const { blocks, name } = this.kind;
      const heads = blocks[0].length;
      this.query = 0;
      this.hint.replaceChildren("Point at a token, or use Tab and the arrows. Click or Enter opens a query.",
        make("br", {}), name === "cross" ? "Each query is labelled by the token that it predicts." : "");
      this.blockMenu.replaceChildren(...blocks.map((_, block) => new Option(block)));
      this.headMenu.replaceChildren(...blocks[0].map((_, head) => new Option(head)));
      this.thumbnails = blocks.map((row, block) => row.map((head, index) => make("button",
        { "aria-label": `block ${block}, head ${index}`, click: () => this.showHead(block, index) }, thumbnail(unpack(head.alpha)))));
      const note = (text) => make("span", { class: "note" }, text);
      this.overview.style.gridTemplateColumns = `repeat(${heads + 1}, max-content)`;
      this.overview.replaceChildren(note(""), ...blocks[0].map((_, head) => note(`head ${head}`)),
        ...this.thumbnails.flatMap((row, block) => [note(`block ${block}`), ...row]));
      roam(this.thumbnails.flat(), heads, 0);
      this.showHead(0, 0);
    }

    showHead(block, head) {
      [this.blockMenu.selectedIndex, this.headMenu.selectedIndex] = [block, head];
      this.thumbnails.flat().forEach((button) => button.setAttribute("aria-pressed", button === this.thumbnails[block][head]));
      this.head = this.kind.blocks[block][head];
      this.alpha = unpack(this.head.alpha);
      const { keys, queries } = this.kind;
      const pointing = (i, j) => {
        const [point, leave] = [() => this.point(i, j), () => this.point(null, null)];
        return { mouseenter: point, focus: point, mouseleave: leave, blur: leave };
      };
      this.queryButtons = queries.map((label, j) => make("button", { ...pointing(null, j), click: () => this.open(j) }, label));
      this.keyButtons = keys.map((label, i) => make("button", pointing(i, null), make("small", {}), label));
      this.lines = make("svg", { width: 150, height: ROW * Math.max(keys.length, queries.length), "aria-hidden": true });
      this.tokens.replaceChildren(
        make("div", { class: "queries" }, make("p", { class: "note" }, "query j"), ...this.queryButtons), this.lines,
        make("div", { class: "keys" }, make("p", { class: "note" }, "key i"), ...this.keyButtons));
      roam(this.queryButtons, 1, this.query);
      roam(this.keyButtons, 1, 0);
      this.point(null, null);
      this.open(this.query);
    }

    /** Shows the weights of one key or of one query; with neither, all of them. */
    point(key, query) {
      this.lines.replaceChildren(...this.alpha.flatMap((row, i) => row.flatMap((weight, j) =>
        weight < 0.01 || (key ?? i) !== i || (query ?? j) !== j ? [] : [make("line",
          { x1: 0, y1: ROW * (j + 0.5), x2: 150, y2: ROW * (i + 0.5), stroke: "#0072b2", "stroke-width": 3, opacity: weight })])));
      this.keyButtons.forEach((button, i) => {
        button.style.background = query === null ? "" : tint(this.alpha[i][query]);
        button.firstChild.textContent = query === null ? "" : number(this.alpha[i][query]);
      });
      this.queryButtons.forEach((button, j) => (button.style.background = key === null ? "" : tint(this.alpha[key][j])));
    }

    open(j) {
      this.query = j;
      this.queryButtons.forEach((button, index) => button.setAttribute("aria-pressed", index === j));
      const [dots, scores, v, c] = ["dots", "scores", "v", "c"].map((name) => unpack(this.head[name]));
      const cell = (x, digits) => make("td", {}, number(x, digits));
      const rows = this.kind.keys.map((label, i) => {
        const weight = cell(this.alpha[i][j], 3);
        weight.style.background = tint(this.alpha[i][j]);
        return make("tr", {}, make("th", { scope: "row" }, label), cell(dots[i][j]), cell(scores[i][j]), weight,
          ...v.map((row) => cell(row[i])), ...v.map((row) => cell(row[i] * this.alpha[i][j])));
      });
      const headings = [["key", 1], ["q·k", 1], ["score", 1], ["softmax: α", 1], ["value v", v.length], ["α v", v.length]];
      this.arithmetic.replaceChildren(
        make("h2", {}, `The query “${this.kind.queries[j]}”`),
        make("p", { class: "note" }, `The score is q·k after any scale, position bias and mask. Shown: ${v.length} of each value's ${this.head.width} numbers.`),
        make("table", {},
          make("thead", {}, make("tr", {}, ...headings.map(([text, colspan]) => make("th", { colspan }, text)))),
          make("tbody", {}, ...rows),
          make("tfoot", {}, make("tr", {}, make("th", { colspan: 4 + v.length }, "added up: c ="), ...c.map((row) => cell(row[j]))))));
    }
  });
})();
