/* exported mergesFigure */
// Lesson 17.

/** @typedef {{bytes: number, labels: string[], ids: number[], made: {number: number, labels: string[]}[]}} MergesAnswer */

/** @param {() => void} refresh @returns {Figure<MergesAnswer>} */
function mergesFigure(refresh) {
  const text = textBox(t("Text"), "Anna is rereading the book. 她喝茶。", refresh);
  const source = menu(t("Learn from"), { english: t("the phrasebook's English"), chinese: t("the phrasebook's Chinese"), itself: t("this text") }, refresh);
  const merges = slider(t("Merges"), { min: 0, max: 500, step: 1, value: 200 }, refresh);
  const view = make("div", {});
  return {
    title: t("Cut a text of your own"),
    about: t("Type a text, and see its tokens with their ids. At 0 merges each token is a byte. Move the slider, and change the language that the merges are learned from."),
    controls: [row(text.label), row(source.label, merges.label)],
    views: [view],
    question: () => ({ figure: "merges", text: text.input.value, source: source.input.value, merges: merges.input.valueAsNumber }),
    draw({ bytes, labels, ids, made }) {
      refill(view, make("p", { class: "verdict" }, t("Bytes: {bytes}. Tokens: {tokens}.", { bytes, tokens: ids.length })),
        make("div", { class: "chips cut" }, ...labels.map((label, n) =>
          make("span", { class: ids[n] < 256 ? "chip" : "chip merged" }, make("span", {}, label), make("small", {}, String(ids[n]))))),
        note(t("␣ is a space. Another unseen character is written as \\t or \\u{…}, and a byte that is part of a character as in <E5>.")),
        make("h2", {}, made.length ? t("The merges that were made, in order") : t("No merge fits this text")),
        make("ol", { class: "made" }, ...made.map(({ number: value, labels: [left, right, both] }) =>
          make("li", { value }, make("kbd", {}, left), " + ", make("kbd", {}, right), " → ", make("kbd", { class: "merged" }, both)))));
    },
  };
}
