/* exported arithmetic */
// One query's sum as a table: q·k, the score, the weight, and the weighted values.

/** @param {number[]} numbers */
const total = (numbers) => numbers.reduce((sum, x) => sum + x, 0);

/** @param {Translate} t @param {Kind} kind @param {HeadData} head @param {number} j @returns {HTMLElement[]} */
function arithmetic(t, kind, head, j) {
  const title = make("h2", {}, ...spliced(t("The query {query}"), { query: make("span", { class: "query" }, `“${queryName(kind, j)}”`) }));
  if (head.isOff) {
    return [title, make("p", {}, t("This head is switched off. Its weights are replaced by 0, so it hands on nothing."))];
  }
  const [dots, scores, alpha, c] = [head.dots, head.scores, head.alpha, head.c].map((x) => unpack(x).map((row) => row[j]));
  const v = unpack(head.v);
  /** @type {[string, number[]][]} */
  const steps = [["q·k", dots]];
  const scaled = dots.map((dot) => dot / head.divisor);
  if (head.divisor !== 1) steps.push([`÷ √${Math.round(head.divisor ** 2)}`, scaled]);
  if (head.hasBias) steps.push([t("+ bias"), scores.map((score, i) => score - scaled[i])]);
  steps.push([t("score"), scores]);

  /** @param {number} x */
  const cell = (x) => make("td", {}, x === -Infinity ? t("masked") : number(x));
  /** @param {number} x */
  const weight = (x) => make("td", { class: "weight", style: `background: ${tint(x)}` }, number(x, 3));
  /** @param {number} x */
  const product = (x) => make("td", { class: "product" }, number(x));
  const rows = kind.keys.map((label, i) => make("tr", { class: scores[i] === -Infinity ? "masked" : "" },
    make("th", { scope: "row" }, label), ...steps.map(([, column]) => cell(column[i])), weight(alpha[i]),
    ...v.map((row) => cell(row[i])), ...v.map((row) => product(row[i] * alpha[i]))));
  if (kind.allKeys > kind.keys.length) {
    rows.push(make("tr", {},
      make("th", { scope: "row" }, t("{n} other keys", { n: kind.allKeys - kind.keys.length })), make("td", { colspan: steps.length }),
      weight(1 - total(alpha)), make("td", { colspan: v.length }),
      ...v.map((row, r) => product(c[r] - total(row.map((x, i) => x * alpha[i]))))));
  }
  const how = [
    head.divisor === 1 ? t("This model does not scale q·k.") : t("q·k is divided by the square root of the number of entries in a key."),
    head.hasBias ? t("The bias is a learned number for the distance from query to key.") : "",
    v.length < head.width ? t("Shown: {n} of each value's {all} numbers.", { n: v.length, all: head.width }) : "",
  ];
  return [title, note(how.join(" ")), make("div", { class: "scroll" }, make("table", {},
    make("thead", {}, make("tr", {},
      make("th", { class: "key" }, t("key")), ...steps.map(([name]) => make("th", {}, name)), make("th", {}, "softmax: α"),
      make("th", { class: "value", colspan: v.length }, t("value v")), make("th", { colspan: v.length }, "α v"))),
    make("tbody", {}, ...rows),
    make("tfoot", {}, make("tr", {},
      make("th", {}, t("added up")), make("td", { colspan: steps.length }), weight(1),
      make("td", { colspan: v.length }, "c ="), ...c.map(product)))))];
}
