/* exported sentenceFigure, SENTENCE_CELLS */
// Lessons 04 to 10.

/**
 * @typedef {{caption: string, kind: Kind, alpha: Packed} | {caption: string, rows: string[], columns: string[], p: Packed}} SentenceTable
 * @typedef {{line: string, tables: SentenceTable[]}} SentenceAnswer
 */

const ROWS_AND_COLUMNS = t("Each row is a key, each column is a query, and each number is a weight.");

/** The title, what to see, and the cell's own sentences. @type {Record<string, string[]>} */
const SENTENCE_CELLS = {
  "self-attention": [t("Your sentence looks at itself"), ROWS_AND_COLUMNS, "狗吃米饭，然后它睡觉 today"],
  heads: [t("Two heads read your sentence"), ROWS_AND_COLUMNS, "the cat drinks milk then it sleeps"],
  encoder: [t("Your sentence through the encoder"), ROWS_AND_COLUMNS, "the cat drinks milk"],
  decoder: [t("Your sentences through the decoder"), ROWS_AND_COLUMNS, "猫喝牛奶", "start cat drinks milk"],
  untrained: [t("Your source through the untrained model"), t("Each column is headed by the token that the decoder read."), "猫喝牛奶"],
  trained: [t("Your source through the trained model"), t("Each number is the probability of the row's token, after the column's."), "她每天喝茶。"],
  previous: [t("Each word looks at the one before"), ROWS_AND_COLUMNS, "the cat drinks milk"],
};

/** @param {() => void} refresh @param {string} cell @returns {Figure<SentenceAnswer>} */
function sentenceFigure(refresh, cell) {
  const [title, about, ...texts] = SENTENCE_CELLS[cell];
  const boxes = texts.map((text, n) => textBox(texts.length === 1 ? t("Sentence") : [t("Source"), t("Target")][n], text, refresh));
  const [verdict, view] = [make("p", { class: "verdict" }), make("div", { class: "pair sentence" })];
  return {
    title, about,
    controls: [row(...boxes.map(({ label }) => label))],
    views: [verdict, view],
    question: () => ({ figure: "sentences", cell, text: boxes[0].input.value, target: boxes[1]?.input.value }),
    draw({ line, tables }) {
      verdict.textContent = line;
      refill(view, ...tables.map((table) =>
        captioned(table.caption, "alpha" in table ? weightTable(table.kind, table) : numberTable("p", table.p, table.columns, table.rows))));
    },
  };
}
