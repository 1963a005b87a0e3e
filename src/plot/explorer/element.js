// A custom element with a shadow root: any number can share a page, and no style leaks in or out.

const STYLE = `/* style.css */`;

/**
 * Where the reader is. The source and the target each keep their own query.
 * @typedef {{kind: number, block: number, head: number, source: number, target: number}} Place
 */

/** A sandboxed page has no storage, and then only forgets its place. @template T @param {() => T} use */
function ifAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

/** The query whose weights are least like the mean of them all. @param {number[][]} alpha */
function tellingQuery(alpha) {
  const means = alpha.map((row) => total(row) / row.length);
  const distances = alpha[0].map((_, j) => total(alpha.map((row, i) => Math.abs(row[j] - means[i]))));
  return distances.indexOf(Math.max(...distances));
}

class Explorer {
  /** @param {Data} data @param {ShadowRoot} root */
  constructor(data, root) {
    this.data = data;
    const t = (this.t = speaking(data.words));
    this.memory = `attention-explorer ${JSON.stringify([data.caption, data.notes, data.first])}`;
    const [kind, block, head] = data.first;
    const gap = data.kinds[kind].queries.indexOf("[MASK]");
    const query = gap >= 0 ? gap : tellingQuery(unpack(data.kinds[kind].blocks[block]?.[head]?.alpha ?? { rows: [[0]] }));
    const first = { kind, block, head, source: 0, target: 0, [data.kinds[kind].name === "encoder" ? "source" : "target"]: query };
    /** @type {Place} */
    this.place = { ...first, ...ifAllowed(() => JSON.parse(sessionStorage[this.memory])) };
    /** @type {HTMLSelectElement} */
    this.kindMenu = make("select", { name: "kind", change: () => this.showKind(this.kindMenu.selectedIndex) });
    const names = { cross: t("cross"), encoder: t("encoder"), decoder: t("decoder") };
    this.kindMenu.append(...data.kinds.map(({ name }) => new Option(names[name], name)));
    /** @type {() => void} */
    const change = () => this.showHead(this.blockMenu.selectedIndex, this.headMenu.selectedIndex);
    this.blockMenu = make("select", { name: "block", change });
    this.headMenu = make("select", { name: "head", change });
    this.about = make("div", {});
    this.overview = make("div", { class: "overview" });
    this.hint = note();
    this.tokens = make("div", { class: "tokens" });
    this.lines = shape("svg", { preserveAspectRatio: "none", "aria-hidden": true });
    this.sum = make("div", { class: "arithmetic" });
    /** @type {Record<"heads" | "queries" | "keys", HTMLElement[]>} */
    this.buttons = { heads: [], queries: [], keys: [] };
    /** @param {"svg" | "png"} format */
    const save = (format) => make("button",
      { class: "save", click: () => savePicture(data, this.kind, this.place.block, this.place.head, format) },
      t("Save {format}", { format: format.toUpperCase() }));
    root.append(
      make("style", {}, STYLE),
      ...data.caption.map(([name, text]) => make("p", { class: "caption" }, ...spliced(t("{name}: {text}"), { name, text: make("b", {}, text) }))),
      ...data.notes.map((text) => make("p", { class: "notice" }, text)),
      make("p", { class: "menus" },
        make("label", {}, t("Attention"), this.kindMenu), make("label", {}, t("Block"), this.blockMenu), make("label", {}, t("Head"), this.headMenu)),
      this.about,
      make("div", { class: "views" },
        make("div", {}, make("h2", {}, t("All heads")), note(t("In each, rows are keys and columns are queries.")), this.overview),
        make("div", { class: "chosen" }, make("h2", {}, t("This head")), this.hint, this.tokens)),
      this.sum, make("p", {}, save("svg"), save("png")), glossary(t, data.kinds[0]));
    this.showKind(this.place.kind);
  }

  get kind() {
    return this.data.kinds[this.place.kind];
  }

  get head() {
    return this.kind.blocks[this.place.block][this.place.head];
  }

  get side() {
    return this.kind.name === "encoder" ? "source" : "target";
  }

  /** @param {number} index */
  showKind(index) {
    this.place.kind = this.kindMenu.selectedIndex = index;
    const { t, kind: { blocks, about } } = this;
    const heads = blocks[0].length;
    this.about.replaceChildren(make("p", {}, aboutKinds(t)[about]), legend(t, unpack(blocks[0][0].scores).flat().includes(-Infinity)));
    this.blockMenu.replaceChildren(...blocks.map((_, block) => new Option(String(block))));
    this.headMenu.replaceChildren(...blocks[0].map((_, head) => new Option(String(head))));
    const rows = blocks.map((row, block) => row.map((head, n) => make("button", {
      "aria-label": head.isOff ? t("block {block}, head {n}, off", { block, n }) : t("block {block}, head {n}", { block, n }),
      click: () => this.showHead(block, n),
    }, head.isOff ? t("off") : thumbnail(head))));
    this.buttons.heads = rows.flat();
    this.overview.style.gridTemplateColumns = `max-content repeat(${heads}, minmax(0, 50px))`;
    this.overview.replaceChildren(note(t("head")), ...blocks[0].map((_, head) => note(String(head))),
      ...rows.flatMap((row, block) => [note(t("block {block}", { block })), ...row]));
    const [block, head] = [Math.min(this.place.block, blocks.length - 1), Math.min(this.place.head, heads - 1)];
    roam(this.buttons.heads, heads, block * heads + head);
    this.showHead(block, head);
  }

  /** @param {number} block @param {number} head */
  showHead(block, head) {
    this.place.block = this.blockMenu.selectedIndex = block;
    this.place.head = this.headMenu.selectedIndex = head;
    const { t, kind: { keys, queries, reads, blocks } } = this;
    this.buttons.heads.forEach((button, n) => button.setAttribute("aria-pressed", String(n === block * blocks[0].length + head)));
    this.hint.replaceChildren(this.head.isOff ? t("This head is switched off.") : t("Point at a token, or choose a query to see its arithmetic."),
      make("br", {}), reads.length ? t("A query a → b reads a and predicts b.") : "");
    /** @param {number | null} i @param {number | null} j */
    const pointing = (i, j) => {
      const [point, leave] = [() => this.point(i, j), () => this.point(null, this.place[this.side])];
      return { mouseenter: point, focus: point, mouseleave: leave, blur: leave };
    };
    this.buttons.queries = queries.map((label, j) => make("button",
      { ...pointing(null, j), title: queryName(this.kind, j), click: () => this.choose(j) },
      make("span", { class: "note" }, reads.length ? `${reads[j]} → ` : ""), label));
    this.buttons.keys = keys.map((label, i) => make("button", { ...pointing(i, null), title: label }, make("small", {}), label));
    const rows = Math.max(keys.length, queries.length);
    this.lines.setAttribute("viewBox", `0 0 1 ${rows}`);
    this.lines.style.height = `calc(${rows} * var(--row))`;
    this.tokens.replaceChildren(
      make("div", { class: "queries" }, make("p", { class: "query" }, t("query j")), ...this.buttons.queries), this.lines,
      make("div", { class: "keys" }, make("p", { class: "key" }, t("key i")), ...this.buttons.keys));
    const query = Math.min(this.place[this.side], queries.length - 1);
    roam(this.buttons.queries, 1, query);
    roam(this.buttons.keys, 1, 0);
    this.open(query);
  }

  /** Shows the weights of one key or of one query, over a faint trace of the rest. @param {number | null} key @param {number | null} query */
  point(key, query) {
    const { t } = this;
    const [alpha, scores] = [unpack(this.head.alpha), unpack(this.head.scores)];
    this.lines.replaceChildren(...alpha.flatMap((row, i) => row.flatMap((weight, j) => {
      const isChosen = i === key || j === query;
      const ends = { x1: 0, y1: j + 0.5, x2: 1, y2: i + 0.5 };
      return weight < 0.01 ? [] : [shape("line", { ...ends, class: isChosen ? "lit" : "", opacity: isChosen ? weight : 0.4 * weight })];
    })));
    this.buttons.keys.forEach((button, i) => {
      const isMasked = query !== null && scores[i][query] === -Infinity;
      button.classList.toggle("masked", isMasked);
      button.style.backgroundColor = query === null ? "" : tint(alpha[i][query]);
      button.children[0].textContent = query === null || this.head.isOff ? "" : isMasked ? t("masked") : number(alpha[i][query]);
    });
    this.buttons.queries.forEach((button, j) => (button.style.backgroundColor = key === null ? "" : tint(alpha[key][j])));
  }

  /** @param {number} j */
  open(j) {
    this.place[this.side] = j;
    ifAllowed(() => (sessionStorage[this.memory] = JSON.stringify(this.place)));
    this.buttons.queries.forEach((button, index) => button.setAttribute("aria-pressed", String(index === j)));
    this.point(null, j);
    this.sum.replaceChildren(...likeliest(this.t, this.kind, this.data.likeliest[j], j), ...arithmetic(this.t, this.kind, this.head, j));
  }

  /** Opens a query, and scrolls if the start of its arithmetic is out of sight. @param {number} j */
  choose(j) {
    this.open(j);
    if (this.sum.getBoundingClientRect().top > innerHeight - 120) this.sum.scrollIntoView({ block: "nearest" });
  }
}

if (!customElements.get("attention-explorer")) {
  customElements.define("attention-explorer", class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      followTheme(this);
      new Explorer(JSON.parse(this.dataset.attention ?? ""), this.attachShadow({ mode: "open" }));
    }
  });
}
