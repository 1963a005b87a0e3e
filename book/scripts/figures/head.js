/* exported headFigure */
// Lessons 01 to 03. Each shows as much of the head as it has taught.

/** @typedef {{features: string[], words: string[], weights: Packed[], k: Packed, q: Packed, kind: Kind, head: HeadData}} HeadAnswer */

const HEAD_LESSONS = {
  projections: [t("Change the three matrices"),
    t("Each green point is a token's key, and the arrow is the query. Edit W_Q, W_K or W_V, and see which numbers move. The score q·k says how well a key matches.")],
  weights: [t("Drag the query among the keys"),
    t("Drag the purple query, or give it the focus and use the arrow keys. A key's halo is its weight. Turn the query to choose a key, and lengthen it to be surer.")],
  context: [t("From the query to the context vector"),
    t("Drag the purple query, or use the arrow keys, or edit the matrices. The weights move, and with them c, the sum at the foot of the table.")],
};

/** @param {string} name @param {number[][]} entries @param {string[]} features @param {() => void} input */
function editor(name, entries, features, input) {
  const boxes = entries.map((row, r) => row.map((value, c) =>
    make("input", { type: "number", step: "any", value, input, "aria-label": t("{name}, row {r}, {feature}", { name, r, feature: features[c] }) })));
  const role = { W_Q: "query", W_K: "key" }[name] ?? "value";
  const table = grid([make("b", { class: role }, ...subscripted(name))], features.map((feature) => [feature]),
    boxes.map((row, r) => [t("row {r}", { r }), row.map((box) => make("td", {}, box))]));
  return { table, read: () => boxes.map((row) => row.map((box) => box.valueAsNumber)) };
}

/** @param {() => void} refresh @param {keyof typeof HEAD_LESSONS} lesson @returns {Figure<HeadAnswer>} */
function headFigure(refresh, lesson) {
  /** @type {number[] | null} */
  let dragged = null;
  /** @type {ReturnType<typeof editor>[]} */
  let editors = [];
  const undrag = () => {
    dragged = null;
    refresh();
  };
  const plane = new Plane(lesson === "projections" ? undefined : (query) => {
    dragged = query;
    refresh();
  });
  const [text, asking] = [textBox(t("Words looked at"), "cat drinks milk", refresh), menu(t("Word that looks"), { it: "it" }, undrag)];
  const [matrices, beside, below] = [make("div", { class: "editors" }), make("div", { class: "stack" }), make("div", { class: "aside" })];
  const reset = button(t("Reset"), () => {
    [editors, text.input.value, asking.input.value] = [[], text.input.defaultValue, "it"];
    undrag();
  });

  /** @param {HeadAnswer} answer */
  const draw = ({ features, words, weights, k, q, kind, head }) => {
    if (asking.input.length === 1) asking.input.replaceChildren(...words.map((word) => new Option(word, word, false, word === "it")));
    if (!editors.length) {
      editors = ["W_Q", "W_K", "W_V"].map((name, n) => editor(name, unpack(weights[n]), features, n ? refresh : undrag));
      matrices.replaceChildren(...editors.map(({ table }) => table));
    }
    const [query, scores, alpha] = [q, head.scores, head.alpha].map((x) => unpack(x).flat());
    if (!dragged) plane.query = query;
    plane.draw(kind.keys, unpack(k), query, lesson === "projections" ? alpha.map(() => 0) : alpha);
    const named = { ...kind, queries: dragged ? [t("dragged")] : kind.queries };
    const rows = [0, 1, 2].map((r) => t("row {r}", { r }));
    const score = captioned(t("How well each key matches the query"), numberTable("q·k", { rows: [scores] }, kind.keys, [t("score")]));
    const keys = captioned(t("The keys: the green points"), numberTable("K", k, kind.keys, rows));
    const weighed = captioned(t("The weights α"), chances(kind.keys.map((key, i) => [key, alpha[i]])));
    refill(beside, ...{
      projections: [captioned(t("The query: the purple arrow"), numberTable("Q", q, kind.queries, rows)), keys, score,
        captioned(t("The values, which are not drawn"), numberTable("V", head.v, kind.keys, rows))],
      weights: [keys, score, weighed],
      context: [weighed, captioned(t("The context vector"), numberTable("c", head.c, named.queries, features))],
    }[lesson]);
    if (lesson === "context") refill(below, ...arithmetic(t, named, head, 0));
  };
  const [title, about] = HEAD_LESSONS[lesson];
  return {
    title, about, draw,
    controls: [row(text.label, asking.label, reset),
      ...{ projections: [matrices], weights: [], context: [make("details", { class: "aside" }, make("summary", {}, t("The three matrices")), matrices)] }[lesson]],
    views: [make("div", { class: "pair" }, plane.svg, beside), below],
    question: () => ({
      figure: "head", text: text.input.value, asking: asking.input.value, query: dragged,
      weights: editors.length ? editors.map(({ read }) => read()) : null,
    }),
  };
}
