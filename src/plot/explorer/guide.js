/* exported aboutKinds, chances, chancesOfAll, likeliest, legend, glossary */
// The explorer's words for someone who has not taken the course.

/** @param {Translate} t */
const aboutKinds = (t) => ({
  cross: t("Cross-attention: the translation looks across at the input."),
  encoder: t("The encoder's self-attention: the input looks at itself."),
  decoder: t("The decoder's self-attention: the translation looks at what it has written so far."),
  gpt: t("A decoder alone: each token looks at itself and at the tokens before it, to guess the next."),
  bert: t("An encoder alone: each token looks at the whole text, to guess what stands in its place."),
});

/** @param {[string, number][]} guesses */
function chances(guesses) {
  const rows = guesses.map(([token, p]) => make("tr", {}, make("th", { scope: "row" }, token), make("td", {}, number(p, 3)),
    make("td", {}, make("div", { class: "bar" }, make("div", { style: `width: ${100 * p}%` })))));
  return make("div", { class: "scroll" }, make("table", { class: "likeliest" }, ...rows));
}

/** @param {Translate} t @param {[string, number][]} guesses */
function chancesOfAll(t, guesses) {
  return chances([...guesses, [t("all the others"), Math.max(0, guesses.reduce((rest, [, p]) => rest - p, 1))]]);
}

/** @param {Translate} t @param {Kind} kind @param {[string, number][] | undefined} guesses @param {number} j @returns {HTMLElement[]} */
function likeliest(t, kind, guesses, j) {
  if (!guesses) return [];
  const title = kind.about === "gpt" ? t("The likeliest tokens after {token}") : t("The likeliest tokens in the place of {token}");
  return [make("h2", {}, ...spliced(title, { token: make("span", { class: "query" }, `“${kind.keys[j]}”`) })), chancesOfAll(t, guesses)];
}

/** @param {Translate} t @param {boolean} hasMask */
function legend(t, hasMask) {
  const masked = hasMask ? [make("span", { class: "swatch masked" }), t("masked: not written yet")] : [];
  return note(t("weight 0"), make("span", { class: "swatch ramp" }), "1", ...masked);
}

/** @param {Translate} t @param {Kind} kind */
function glossary(t, { about }) {
  const shared = [
    [t("query"), t("A token that looks. Its weights add up to 1."), "query"],
    [t("key"), t("A token that is looked at. The better it matches the query, the larger its weight."), "key"],
    [t("value"), t("What a key's token hands over, in proportion to its weight."), "value"],
    [t("block, head"), t("A model is a stack of blocks. Each attention in a block has several heads, with weights of their own.")],
  ];
  const gpt = [
    ["a → b", t("A query that reads the token a, after which the model finds b likeliest.")],
    ["␣, \\n", t("A space and a line break, as parts of a token.")],
    ["<E4>", t("One byte of a character that is spread over several tokens.")],
  ];
  const bert = [
    ["[MASK]", t("A hidden token, for the model to guess.")],
    ["[CLS], [SEP]", t("The start and the end of the text. A query with nothing to fetch often rests here.")],
    ["[UNK]", t("Stands for anything outside the vocabulary.")],
    ["##", t("Marks a piece that goes on with the word before it.")],
  ];
  const translator = [
    ["a → b", t("A query of the translation: it reads the token a, and predicts the token b.")],
    ["<s>, <pad>", t("The made-up token from which a translation starts.")],
    ["</s>", t("The end of a sentence. A query with nothing to fetch often rests here.")],
    ["<unk>", t("Stands for anything outside the vocabulary.")],
    ["▁", t("Marks the start of a word, in a model that cuts words into pieces.")],
  ];
  const entries = [...shared, ...(about === "gpt" ? gpt : about === "bert" ? bert : translator)];
  return make("div", {}, make("h2", {}, t("What the words mean")),
    make("dl", {}, ...entries.flatMap(([term, meaning, role]) => [make("dt", { class: role ?? "" }, term), make("dd", {}, meaning)])));
}
