/* exported boxDetail */
// Inside the playground's open box.

/** How one weight came about. @param {OpenHead} attention */
function weightSum({ kind, head, weight: { key, query, products, raised, total } }) {
  const [dot, score, alpha] = [head.dots, head.scores, head.alpha].map((x) => unpack(x)[key][query]);
  const title = make("h2", {}, "The weight of ", make("span", { class: "query" }, `“${queryName(kind, query)}”`), " on ", make("span", { class: "key" }, `“${kind.keys[key]}”`));
  if (score === -Infinity) return [title, make("p", {}, "This key comes after the query. The mask makes its score −∞, and so its weight is 0.")];
  /** @param {number} x */
  const sized = (x) => String(Number(x.toPrecision(4)));
  const entries = unpack(products)[0].map((_, n) => String(n));
  return [title, numberTable("entry", products, entries, ["q", "k", "q × k"]),
    make("p", { class: "sum" }, `The last row adds up to q·k = ${number(dot)}. Divided by √${entries.length}, that is the score ${number(score)}.`),
    make("p", { class: "sum" }, "α = e", make("sup", {}, number(score)), ` ÷ (the sum over all keys) = ${sized(raised)} ÷ ${sized(total)} = `, make("b", {}, number(alpha, 3)))];
}

/** @param {Step} answer @param {string} matrix The open tab. @param {Go} go @returns {Node[]} */
function boxDetail(answer, matrix, go) {
  const { box, head, off, output, attention, source, reads } = answer;
  const { name, symbol, about, block } = boxName(box);
  const isEncoder = answer.encoder.some(({ id }) => id === box);
  const where = `${isEncoder ? "Encoder" : "Decoder"}${block ? ` block ${block}` : ""}: ${name}${attention ? `, head ${head}` : ""}`;
  const opening = [make("h2", {}, ...subscripted(where)), note(about)];
  if (!output) return [...opening, make("h2", {}, `The likeliest tokens after “${reads.at(-1)}”`), chances(answer.likeliest)];
  const columns = isEncoder ? source : reads;
  const whole = () => [make("div", { class: "tall" }, numberTable(symbol, output, columns))];
  if (!attention) return [...opening, ...whole()];

  const { kind, weight } = attention;
  const choice = { ...weight, choose: (/** @type {number} */ key, /** @type {number} */ query) => go({ key, query }) };
  /** @type {Map<string, [string, () => Node[]]>} */
  const tabs = new Map([
    ["", ["weights α", () => [weightTable(kind, attention.head, choice), ...(attention.head.isOff ? [] : weightSum(attention)),
      ...arithmetic(kind, attention.head, weight.query)]]],
    ["q", ["queries", () => [numberTable("Q", attention.q, columns)]]],
    ["k", ["keys", () => [numberTable("K", attention.k, kind.keys)]]],
    ["v", ["values", () => [numberTable("V", attention.v, kind.keys)]]],
    ["c", ["contexts", () => [numberTable("V α", attention.c, columns)]]],
    ["output", [`output ${symbol}`, () => [note(...subscripted("All the heads' context vectors, mixed by W_O and added to the box's input.")), ...whole()]]],
  ]);
  const open = tabs.has(matrix) ? matrix : "";
  const named = `${box}:${head}`;
  const power = button(attention.head.isOff ? "Switch this head on" : "Switch this head off",
    () => go({ off: attention.head.isOff ? off.filter((other) => other !== named) : [...off, named], step: LAST_STEP }), { "data-key": "power" });
  const buttons = [...tabs].map(([id, [label]]) =>
    make("button", { class: "chip", "data-key": `tab ${id}`, "aria-pressed": id === open, click: () => go({ matrix: id }) }, label));
  return [...opening, row(make("div", { class: "chips" }, ...buttons), power), ...(tabs.get(open)?.[1]() ?? [])];
}
