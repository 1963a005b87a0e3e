/* exported orderFigure */
// Lessons 04 and 10.

/** @typedef {{features: string[], orders: {kind: Kind, head: HeadData, c: Packed}[], change: number}} OrderAnswer */

/** @param {() => void} refresh @param {boolean} hasParts @returns {Figure<OrderAnswer>} */
function orderFigure(refresh, hasParts) {
  let shuffle = 0;
  const text = textBox(t("Sentence"), "cat drinks milk then it sleeps", refresh);
  const [positions, scale, mask, residual] = [t("Positions"), t("Scale"), t("Causal mask"), t("Residual")].map((name) => toggle(name, refresh));
  const switches = hasParts ? [scale, positions, mask, residual] : [positions];
  const [verdict, orders] = [make("p", { class: "verdict" }), make("div", { class: "pair" })];
  const again = button(t("Shuffle"), () => {
    shuffle += 1;
    refresh();
  });
  return {
    title: hasParts ? t("Switch the parts on and off") : t("Shuffle a sentence"),
    about: hasParts
      ? t("This is the hand-set head of lesson 04, on one sentence in two orders. The scale softens α. Positions and the mask make order matter. The residual keeps the three rows that the values leave out.")
      : t("The hand-set head reads one sentence in two orders. Find the same word in both matrices C, and compare its columns. Then add positions, which lesson 10 explains."),
    controls: [row(text.label, again), row(...switches.map(({ label }) => label))],
    views: [verdict, orders],
    question: () => ({
      figure: "order", text: text.input.value, shuffle,
      positions: positions.input.checked, scale: scale.input.checked, mask: mask.input.checked, residual: residual.input.checked,
    }),
    draw(answer) {
      verdict.textContent = answer.change < 0.0005
        ? t("Every word gets the same vector in both orders.")
        : t("Order matters: a number in a word's vector changes by up to {change}.", { change: number(answer.change, 3) });
      refill(orders, ...answer.orders.map(({ kind, head, c }, n) => make("div", { class: "stack" },
        make("h2", {}, n ? t("Shuffled") : t("As typed")), weightTable(kind, head),
        numberTable(residual.input.checked ? "X + C" : "C", c, kind.keys, answer.features))));
    },
  };
}
