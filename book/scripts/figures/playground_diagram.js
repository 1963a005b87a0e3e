/* exported Diagram, boxName */
// The model as boxes to click. As in the lessons, it reads from the bottom up.

/** Each kind of box: its name, the symbol of what it gives, and what it does. @type {Record<string, string[]>} */
const BOXES = {
  x: [t("embedding + positions"), "X", t("Each token of the sentence becomes a column of numbers, with its position added in.")],
  encoder: [t("self-attention"), "C", aboutKinds(t).encoder],
  "encoder-dense": [t("dense"), "U", t("Each column is worked on alone, by the same weights, and the result is added to it.")],
  u: [t("norm"), "U", t("What the encoder made of the sentence. Every cross-attention takes its keys and values from here.")],
  "x-prime": [t("embedding + positions"), "X′", t("The tokens that are written so far, after the start token <s>.")],
  decoder: [t("masked self-attention"), "C", aboutKinds(t).decoder],
  cross: [t("cross-attention"), "Z", aboutKinds(t).cross],
  "decoder-dense": [t("dense"), "S", t("Each column is worked on alone, by the same weights, and the result is added to it.")],
  s: [t("norm"), "S", t("What the decoder made of its tokens. The last column decides the next one.")],
  p: ["softmax(W_out s)", "p", t("Every token of the vocabulary gets a probability, and the likeliest is written.")],
};

/** @param {string} id */
function boxName(id) {
  const [kind, block] = id.split(":");
  const [name, symbol, about] = BOXES[kind];
  return { name, symbol, about, block };
}

class Diagram {
  towers = make("div", { class: "towers" });
  wires = shape("svg", { class: "wires", "aria-hidden": true });
  element = make("div", { class: "diagram" }, this.wires, this.towers);

  /** @param {Go} go @param {HTMLElement} detail */
  constructor(go, detail) {
    /** On a phone the detail is below the diagram, and out of sight. @type {Go} */
    this.open = (change) => {
      go({ ...change, key: null, query: null });
      if (detail.getBoundingClientRect().top > innerHeight - 120) detail.scrollIntoView({ block: "center" });
    };
    new ResizeObserver(() => this.wire()).observe(this.towers);
  }

  /** @param {Box} box @param {Step} answer */
  box({ id, shape: [rows, columns], heads }, answer) {
    const { name, symbol, block } = boxName(id);
    const buttons = heads.map((head, n) => headButton(head, `${id}:${n}`, id === answer.box && n === answer.head, () => this.open({ box: id, head: n })));
    roam(buttons, 1, id === answer.box ? answer.head : 0);
    return make("div", { class: `box ${heads.length ? "attending" : ""} ${id === answer.box ? "open" : ""}`, "data-box": id },
      make("button", { "data-key": id, "aria-pressed": id === answer.box, click: () => this.open({ box: id }) },
        make("span", {}, ...subscripted(name), make("span", { class: "note" }, block ? ` ${block}` : "")),
        make("span", { class: "note" }, `${symbol}: ${rows} × ${columns}`)),
      make("div", { class: "heads" }, ...buttons));
  }

  /** @param {Step} answer */
  draw(answer) {
    /** @param {string} name @param {string[]} tokens @param {Box[]} boxes @param {Node[]} above */
    const tower = (name, tokens, boxes, ...above) => [
      make("div", { class: "tower" }, ...boxes.map((box) => this.box(box, answer)), ...above),
      make("p", { class: "input" }, make("span", { class: "note" }, name), make("br", {}), tokens.join(" "))];
    const [token, p] = answer.likeliest[0];
    refill(this.towers, ...tower(t("The encoder reads"), answer.source, answer.encoder), ...tower(t("The decoder reads"), answer.reads, answer.decoder,
      make("p", { class: "next" }, ...spliced(t("writes {token}"), { token: make("b", {}, token) }), make("span", { class: "note" }, ` p = ${number(p)}`))));
    this.wire();
  }

  /** Arrows up each tower, and from U to every cross-attention. */
  wire() {
    const frame = this.towers.getBoundingClientRect();
    /** @param {Element} box */
    const edges = (box) => {
      const { left, right, top, bottom } = box.getBoundingClientRect();
      return { left: left - frame.left, right: right - frame.left, top: top - frame.top, bottom: bottom - frame.top };
    };
    const ups = [...this.towers.querySelectorAll(".tower > * + *")].map((box) => {
      const { left, right, bottom } = edges(box);
      return shape("path", { d: `M${(left + right) / 2} ${bottom + 12}v-11m-4 5l4-5 4 5` });
    });
    const u = this.towers.querySelector("[data-box=u]");
    const across = [...this.towers.querySelectorAll("[data-box^=cross]")].map((box) => {
      const [from, to] = [edges(u ?? box), edges(box)];
      const path = `M${from.right} ${(from.top + from.bottom) / 2}H${(from.right + to.left) / 2 - 2}V${(to.top + to.bottom) / 2}H${to.left - 1}`;
      return shape("path", { class: "across", d: `${path}m-5-4l5 4-5 4` });
    });
    this.wires.replaceChildren(...ups, ...across);
  }
}
