/* exported boxDetail, showColumn */
// Inside the playground's open box.

/** How one weight came about. @param {OpenHead} attention */
function weightSum({ kind, head, weight: { key, query, products, raised, total } }) {
  const [dot, score, alpha] = [head.dots, head.scores, head.alpha].map((x) => unpack(x)[key][query]);
  const title = make("h2", {}, ...spliced(t("The weight of {query} on {key}"), {
    query: make("span", { class: "query" }, `“${queryName(kind, query)}”`), key: make("span", { class: "key" }, `“${kind.keys[key]}”`),
  }));
  if (score === -Infinity) return [title, make("p", {}, t("This key comes after the query. The mask makes its score −∞, and so its weight is 0."))];
  /** @param {number} x */
  const sized = (x) => String(Number(x.toPrecision(4)));
  const entries = unpack(products)[0].map((_, n) => String(n));
  return [title, numberTable(t("entry"), products, entries, ["q", "k", "q × k"]),
    make("p", { class: "sum" }, t("The last row adds up to q·k = {dot}. Divided by √{width}, that is the score {score}.",
      { dot: number(dot), width: entries.length, score: number(score) })),
    make("p", { class: "sum" }, "α = e", make("sup", {}, number(score)),
      ` ÷ ${t("(the sum over all keys)")} = ${sized(raised)} ÷ ${sized(total)} = `, make("b", {}, number(alpha, 3)))];
}

/** @param {Step} answer @param {string} matrix The open tab. @param {Go} go @returns {Node[]} */
function boxDetail(answer, matrix, go) {
  const { box, head, off, output, attention, source, reads } = answer;
  const { name, symbol, about, block } = boxName(box);
  const isEncoder = answer.encoder.some(({ id }) => id === box);
  const tower = isEncoder ? t("Encoder") : t("Decoder");
  const where = attention ? t("{tower} block {block}: {name}, head {head}", { tower, block, name, head })
    : block ? t("{tower} block {block}: {name}", { tower, block, name }) : t("{tower}: {name}", { tower, name });
  const opening = [make("h2", {}, ...subscripted(where)), note(about)];
  if (!output) return [...opening, make("h2", {}, t("The likeliest tokens after {token}", { token: `“${reads.at(-1)}”` })), chancesOfAll(t, answer.likeliest)];
  const columns = isEncoder ? source : reads;
  const whole = () => [make("div", { class: "tall" }, numberTable(symbol, output, columns))];
  if (!attention) return [...opening, ...whole()];

  const { kind, weight } = attention;
  const choice = { ...weight, choose: (/** @type {number} */ key, /** @type {number} */ query) => go({ key, query }) };
  /** @type {Map<string, [string, () => Node[]]>} */
  const tabs = new Map([
    ["", [t("weights α"), () => [weightTable(kind, attention.head, choice), ...(attention.head.isOff ? [] : weightSum(attention)),
      ...arithmetic(t, kind, attention.head, weight.query)]]],
    ["q", [t("queries"), () => [numberTable("Q", attention.q, columns)]]],
    ["k", [t("keys"), () => [numberTable("K", attention.k, kind.keys)]]],
    ["v", [t("values"), () => [numberTable("V", attention.v, kind.keys)]]],
    ["c", [t("contexts"), () => [numberTable("V α", attention.c, columns)]]],
    ["output", [t("output {symbol}", { symbol }), () => [note(...subscripted(t("All the heads' context vectors, mixed by W_O and added to the box's input."))), ...whole()]]],
  ]);
  const open = tabs.has(matrix) ? matrix : "";
  const named = `${box}:${head}`;
  const power = button(attention.head.isOff ? t("Switch this head on") : t("Switch this head off"),
    () => go({ off: attention.head.isOff ? off.filter((other) => other !== named) : [...off, named] }), { "data-key": "power" });
  const buttons = [...tabs].map(([id, [label]]) =>
    make("button", { class: "chip", "data-key": `tab ${id}`, "aria-pressed": id === open, click: () => go({ matrix: id }) }, label));
  return [...opening, row(make("div", { class: "chips" }, ...buttons), power), ...(tabs.get(open)?.[1]() ?? [])];
}

/** Scrolls to the open weight's column, or else to the step's, which is a decoder's last. @param {HTMLElement} detail @param {Step} answer @param {string} matrix */
function showColumn(detail, { box, encoder, attention }, matrix) {
  const hasSteps = !encoder.some(({ id }) => id === box) && !(box.startsWith("cross") && attention && ["k", "v"].includes(matrix));
  const frame = detail.querySelector(".scroll");
  const cell = frame?.querySelector("td:has([aria-pressed=true])") ?? (hasSteps ? frame?.querySelector("thead th:last-child") : null);
  if (!frame || !cell) return;
  const [seen, labels, wanted] = [frame, frame.querySelector("th") ?? frame, cell].map((each) => each.getBoundingClientRect());
  frame.scrollLeft += Math.max(0, wanted.right + 1 - seen.right) + Math.min(0, wanted.left - seen.left - labels.width);
  frame.classList.toggle("scrolled", frame.scrollLeft > 0);
}
