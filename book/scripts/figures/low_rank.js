/* exported lowRankFigure */
// Lesson 23.

/** @typedef {{a: Packed, b: Packed, made: Packed, missed: number}} LowRankAnswer */

/** @param {() => void} refresh @returns {Figure<LowRankAnswer>} */
function lowRankFigure(refresh) {
  const SIDE = 8;
  /** @param {number} count */
  const upTo = (count) => Array.from({ length: count }, (_, n) => String(n));
  /** @type {Record<string, (i: number, j: number) => boolean>} */
  const shapes = { cross: (i, j) => [i, j].some((n) => n === 3 || n === 4), stripes: (_, j) => j % 2 === 0, diagonal: (i, j) => i === j };
  const boxes = upTo(SIDE).flatMap((i) => upTo(SIDE).map((j) => make("input", { type: "checkbox", "aria-label": t("row {i}, column {j}", { i, j }), change: refresh })));
  const tick = () => boxes.forEach((box, n) => (box.checked = shapes[shape.input.value](Math.floor(n / SIDE), n % SIDE)));
  const shape = menu(t("Start from"), { cross: t("a cross"), stripes: t("stripes"), diagonal: t("a diagonal") }, () => {
    tick();
    refresh();
  });
  tick();
  roam(boxes, SIDE, 0);
  const rank = slider(t("Rank"), { min: 1, max: SIDE, step: 1, value: 1 }, refresh);
  const wanted = grid([make("b", {}, t("wanted"))], upTo(SIDE).map((j) => [j]),
    upTo(SIDE).map((label, i) => [label, boxes.slice(SIDE * i, SIDE * (i + 1)).map((box) => make("td", {}, box))]));
  const [verdict, product, factors] = [make("p", { class: "verdict" }), make("div", { class: "stack" }), make("div", { class: "pair" })];
  return {
    title: t("A change of low rank"),
    about: t("Tick the entries of W that should grow by 1. LoRA's B and A are then trained to make that change. Find the lowest rank that each shape needs."),
    controls: [row(shape.label, rank.label)],
    views: [verdict, make("div", { class: "pair" }, wanted, product), factors],
    question: () => ({ figure: "low_rank", wanted: boxes.map((box) => box.checked), rank: rank.input.valueAsNumber }),
    draw({ a, b, made, missed }) {
      const r = unpack(a).length;
      verdict.textContent = t("B and A hold {weights} weights, and W holds {all}. They miss {share}% of the change, by squared error.",
        { weights: 2 * SIDE * r, all: SIDE * SIDE, share: Math.round(100 * missed) });
      refill(product, numberTable("B A", made, upTo(SIDE)));
      refill(factors, numberTable("B", b, upTo(r)), numberTable("A", a, upTo(SIDE)));
    },
  };
}
