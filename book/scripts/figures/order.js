/* exported orderFigure */
// Lessons 04 and 10.

/** @typedef {{features: string[], orders: {kind: Kind, head: HeadData, c: Packed}[], shuffled: number[], change: number}} OrderAnswer */

/** @param {() => void} refresh @param {boolean} hasParts @returns {Figure<OrderAnswer>} */
function orderFigure(refresh, hasParts) {
  let shuffle = 0;
  const text = textBox(t("Sentence"), "cat drinks milk then it sleeps", refresh);
  const followed = menu(t("Follow"), {}, refresh);
  const [positions, scale, mask, residual] = [t("Positions"), t("Scale"), t("Causal mask"), t("Residual")].map((name) => toggle(name, refresh));
  const switches = hasParts ? [scale, positions, mask, residual] : [positions];
  const [verdict, orders] = [make("p", { class: "verdict" }), make("div", { class: "pair orders" })];
  const again = button(t("Shuffle"), () => {
    shuffle += 1;
    refresh();
  });
  return {
    title: hasParts ? t("Switch the parts on and off") : t("Shuffle a sentence"),
    about: hasParts
      ? t("This is the hand-set head of lesson 04, on one sentence in two orders. The scale softens α. Positions and the mask make order matter. The residual keeps the three rows that the values leave out.")
      : t("The hand-set head reads one sentence in two orders. The word that you follow is outlined in both. Shuffle, and watch its column of C move but keep its numbers. Then add positions, which lesson 10 explains."),
    controls: [row(text.label, again, followed.label, ...switches.map(({ label }) => label))],
    views: [verdict, orders],
    question: () => ({
      figure: "order", text: text.input.value, shuffle,
      positions: positions.input.checked, scale: scale.input.checked, mask: mask.input.checked, residual: residual.input.checked,
    }),
    draw(answer) {
      const words = answer.orders[0].kind.keys;
      const from = Math.min(followed.input.length ? followed.input.selectedIndex : words.indexOf("it"), words.length - 1);
      followed.input.replaceChildren(...words.map((word, n) => new Option(word, word, false, n === Math.max(from, 0))));
      const places = [followed.input.selectedIndex, answer.shuffled.indexOf(followed.input.selectedIndex)];
      verdict.textContent = [t("“{word}” was at place {from}, and is now at {to}.", { word: words[places[0]], from: places[0], to: places[1] }),
        answer.change < 0.0005
          ? t("Every word gets the same vector in both orders.")
          : t("Order matters: a number in a word's vector changes by up to {change}.", { change: number(answer.change, 3) })].join(" ");
      refill(orders, ...answer.orders.map(({ kind, head, c }, n) => {
        const rows = unpack(c).slice(0, hasParts ? 6 : 3);
        const view = make("div", { class: "stack" },
          make("h2", {}, n ? t("Shuffled: {words}", { words: kind.keys.join(" ") }) : t("As typed: {words}", { words: words.join(" ") })),
          weightTable(kind, head), numberTable(residual.input.checked ? "X + C" : "C", { rows }, kind.keys, answer.features));
        view.querySelectorAll(`tr > :nth-child(${places[n] + 2})`).forEach((cell) => cell.classList.add("followed"));
        return view;
      }));
    },
  };
}
