/* exported ABOUT_KIND, chances, likeliest, legend, glossary */
// The explorer's words for someone who has not taken the course.

const ABOUT_KIND = {
  cross: "Cross-attention: the translation looks across at the input.",
  encoder: "The encoder's self-attention: the input looks at itself.",
  decoder: "The decoder's self-attention: the translation looks at what it has written so far.",
  gpt: "A decoder alone: each token looks at itself and at the tokens before it, to guess the next.",
  bert: "An encoder alone: each token looks at the whole text, to guess what stands in its place.",
};

/** @param {[string, number][]} guesses */
function chances(guesses) {
  const rows = guesses.map(([token, p]) => make("tr", {}, make("th", { scope: "row" }, token), make("td", {}, number(p, 3)),
    make("td", {}, make("div", { class: "bar" }, make("div", { style: `width: ${100 * p}%` })))));
  return make("div", { class: "scroll" }, make("table", { class: "likeliest" }, ...rows));
}

/** @param {Kind} kind @param {[string, number][] | undefined} guesses @param {number} j @returns {HTMLElement[]} */
function likeliest(kind, guesses, j) {
  if (!guesses) return [];
  return [make("h2", {}, `The likeliest tokens ${kind.about === "gpt" ? "after" : "in the place of"} `, make("span", { class: "query" }, `“${kind.keys[j]}”`)),
    chances(guesses)];
}

/** @param {boolean} hasMask */
function legend(hasMask) {
  const masked = hasMask ? [make("span", { class: "swatch masked" }), "masked: not written yet"] : [];
  return note("weight 0", make("span", { class: "swatch ramp" }), "1", ...masked);
}

/** @param {Kind} kind */
function glossary({ about }) {
  const shared = [
    ["query", "A token that looks. Its weights add up to 1.", "query"],
    ["key", "A token that is looked at. The better it matches the query, the larger its weight.", "key"],
    ["value", "What a key's token hands over, in proportion to its weight.", "value"],
    ["block, head", "A model is a stack of blocks. Each attention in a block has several heads, with weights of their own."],
  ];
  const gpt = [
    ["a → b", "A query that reads the token a, after which the model finds b likeliest."],
    ["␣, \\n", "A space and a line break, as parts of a token."],
    ["<E4>", "One byte of a character that is spread over several tokens."],
  ];
  const bert = [
    ["[MASK]", "A hidden token, for the model to guess."],
    ["[CLS], [SEP]", "The start and the end of the text. A query with nothing to fetch often rests here."],
    ["[UNK]", "Stands for anything outside the vocabulary."],
    ["##", "Marks a piece that goes on with the word before it."],
  ];
  const translator = [
    ["a → b", "A query of the translation: it reads the token a, and predicts the token b."],
    ["<s>, <pad>", "The made-up token from which a translation starts."],
    ["</s>", "The end of a sentence. A query with nothing to fetch often rests here."],
    ["<unk>", "Stands for anything outside the vocabulary."],
    ["▁", "Marks the start of a word, in a model that cuts words into pieces."],
  ];
  const entries = [...shared, ...(about === "gpt" ? gpt : about === "bert" ? bert : translator)];
  return make("div", {}, make("h2", {}, "What the words mean"),
    make("dl", {}, ...entries.flatMap(([term, meaning, role]) => [make("dt", { class: role ?? "" }, term), make("dd", {}, meaning)])));
}
