/* exported captioned, numberTable, weightTable, headButton */
// Matrices as tables, with a column for each token.

/** @param {(Node | string)[]} corner @param {(Node | string)[][]} columns @param {[string, HTMLElement[]][]} rows */
function grid(corner, columns, rows) {
  return make("div", { class: "scroll" }, make("table", { class: "grid" },
    make("thead", {}, make("tr", {}, make("th", {}, ...corner), ...columns.map((label) => make("th", { scope: "col" }, ...label)))),
    make("tbody", {}, ...rows.map(([label, cells]) => make("tr", {}, make("th", { scope: "row" }, label), ...cells)))));
}

/** @param {string} words @param {Node} view */
function captioned(words, view) {
  return make("div", {}, words ? note(...subscripted(words)) : "", view);
}

/** Blue above 0 and orange below, as in the lessons. @param {string} name @param {Packed} matrix @param {string[]} columns @param {string[]} [rows] */
function numberTable(name, matrix, columns, rows) {
  const entries = unpack(matrix);
  const largest = Math.max(1, ...entries.flat().map(Math.abs));
  /** @param {number} x */
  const cell = (x) => make("td", { style: `background: ${x < 0 ? `rgba(232, 122, 36, ${-0.6 * x / largest})` : tint(x / largest)}` }, number(x));
  const role = { Q: "query", K: "key", V: "value" }[name] ?? "";
  return grid([make("b", { class: role }, name)], columns.map((label) => [label]), entries.map((row, r) => [rows?.[r] ?? String(r), row.map(cell)]));
}

/**
 * A row for each key and a column for each query. With `choice`, each weight is a button.
 * @param {Kind} kind @param {{alpha: Packed, scores?: Packed}} head
 * @param {{key: number, query: number, choose: (i: number, j: number) => void}} [choice]
 */
function weightTable(kind, head, choice) {
  const scores = head.scores && unpack(head.scores);
  /** @type {HTMLElement[]} */
  const buttons = [];
  /** @param {number} weight @param {number} i @param {number} j */
  const cell = (weight, i, j) => {
    const isMasked = scores?.[i][j] === -Infinity;
    const [text, look] = [isMasked ? "" : number(weight), { class: isMasked ? "masked" : "", style: `background-color: ${tint(weight)}` }];
    if (!choice) return make("td", look, text);
    buttons.push(make("button", {
      "data-key": `weight ${i} ${j}`,
      "aria-label": t("{query} on {key}: {weight}", { query: queryName(kind, j), key: kind.keys[i], weight: text || t("masked") }),
      "aria-pressed": i === choice.key && j === choice.query, click: () => choice.choose(i, j),
    }, text));
    return make("td", look, buttons[buttons.length - 1]);
  };
  const columns = kind.queries.map((label, j) => [
    ...(kind.reads.length ? [make("div", { class: "note" }, `${kind.reads[j]} →`)] : []), make("span", { class: "query" }, label)]);
  const table = grid([make("b", {}, "α")], columns, unpack(head.alpha).map((row, i) => [kind.keys[i], row.map((weight, j) => cell(weight, i, j))]));
  table.classList.add("alpha");
  if (choice) roam(buttons, columns.length, choice.key * columns.length + choice.query);
  return table;
}

/** @param {HeadData} head @param {string} name @param {boolean} isOpen @param {() => void} click */
function headButton(head, name, isOpen, click) {
  const label = head.isOff ? t("{name}, off", { name }) : name;
  return make("button", { class: "head", "data-key": name, "aria-label": label, title: label, "aria-pressed": isOpen, click },
    head.isOff ? t("off") : thumbnail(head));
}
