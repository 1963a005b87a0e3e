/* exported playgroundFigure */
// The playground's state, which the address keeps, and its sentence and steps.

/**
 * @typedef {{text: string, step: number, off: string[], box: string, head: number, key: number | null, query: number | null, matrix: string}} Place
 * @typedef {{id: string, shape: number[], heads: HeadData[]}} Box
 * @typedef {{key: number, query: number, products: Packed, raised: number, total: number}} Weight
 * @typedef {{kind: Kind, head: HeadData, weight: Weight, k: Packed, v: Packed, q: Packed, c: Packed}} OpenHead
 * @typedef {object} Step
 * @property {string} translation
 * @property {string | null} usual With every head on, where some are off.
 * @property {number} step
 * @property {string} box
 * @property {number} head
 * @property {string[]} off
 * @property {string[]} source
 * @property {string[]} reads
 * @property {string[]} written
 * @property {[string, number][]} likeliest
 * @property {Box[]} encoder
 * @property {Box[]} decoder
 * @property {Packed | null} output
 * @property {OpenHead | null} attention
 * @typedef {(change: Partial<Place>) => void} Go
 */

const EXAMPLES = ["玛丽明天会在公园打网球。", "这是我昨天买的书。", "我在家打电话。", "She has three red books.", "Where do you study Chinese?"];
/** Past any translation's end, so it stands for the last step. */
const LAST_STEP = 99;
/** The first example's "tomorrow", which stands far from its source. */
const FIRST_SIGHT = 7;

/** @returns {Place} */
function placeInAddress() {
  const stored = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const count = (name) => (/^\d{1,3}$/.test(stored.get(name) ?? "") ? Number(stored.get(name)) : null);
  return {
    text: stored.get("text") ?? EXAMPLES[0], step: count("step") ?? (stored.has("text") ? LAST_STEP : FIRST_SIGHT), off: stored.get("off")?.split(",") ?? [],
    box: stored.get("box") ?? "", head: count("head") ?? 0, key: count("key"), query: count("query"), matrix: stored.get("matrix") ?? "",
  };
}

/** @param {Place} place */
function keepInAddress(place) {
  const entries = Object.entries(place).map(([name, value]) => [name, String(value ?? "")]).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(entries)}`);
}

/** @param {Step} answer @param {Go} go */
function writtenSoFar({ translation, usual, written, step, off }, go) {
  const tokens = written.map((label, j) => make("button", {
    class: j > step ? "chip later" : "chip", "data-key": `step ${j}`, "aria-pressed": j === step, "aria-label": t("step {step}: {token}", { step: j + 1, token: label }),
    click: () => go({ step: j, key: null, query: null }),
  }, label));
  roam(tokens, 1, step);
  const heads = off.join(", ");
  const compared = usual === null ? [] : [make("p", { class: "notice" },
    ...(usual === translation
      ? [t("Off: {heads}. The translation is the same.", { heads })]
      : spliced(t("Off: {heads}. With every head on, it is {usual}"), { heads, usual: make("b", {}, usual) })), " ",
    button(t("Switch all on"), () => go({ off: [] })))];
  return { sentence: [make("p", { class: "translation" }, translation), ...compared], tokens };
}

/** @param {() => void} refresh @returns {Figure<Step>} */
function playgroundFigure(refresh) {
  let place = placeInAddress();
  let [step, last, timer, isMoved] = [0, 0, 0, location.hash.includes("=")];
  /** @type {Go} */
  const move = (change) => {
    [place, isMoved] = [{ ...place, ...change }, true];
    // Otherwise the box may hold what an input method has not yet handed over.
    if ("text" in change && text.input.value !== place.text) text.input.value = place.text;
    refresh();
  };
  const stop = () => {
    clearInterval(timer);
    [timer, play.textContent] = [0, t("Play")];
  };
  /** @type {Go} */
  const go = (change) => {
    if ("step" in change) stop();
    move(change);
  };
  /** @param {number} to */
  const at = (to) => ({ step: (step = Math.min(Math.max(to, 0), last)), key: null, query: null });
  /** @param {string} sentence */
  const translate = (sentence) => go({ text: sentence, step: LAST_STEP, key: null, query: null });
  const text = textBox(t("Sentence"), place.text, () => translate(text.input.value));
  const play = button(t("Play"), () => {
    if (timer) return stop();
    play.textContent = t("Pause");
    if (step === last) move(at(0));
    timer = setInterval(() => (step + 1 < last ? move : go)(at(step + 1)), 1100);
  }, { class: "action main" });
  // A link to one of the page's headings is no place, and must not take the address from one.
  addEventListener("hashchange", () => (location.hash.includes("=") ? go(placeInAddress()) : isMoved && keepInAddress(place)));

  const [sentence, tokens, detail] = [make("div", { "aria-live": "polite" }), make("div", { class: "chips" }), make("div", { class: "detail" })];
  const diagram = new Diagram(go, detail);
  return {
    title: t("Translate, and look inside"),
    about: t("Type Chinese or English. Step through the translation, and click any box, head or weight."),
    controls: [row(text.label), make("div", { class: "chips examples" }, ...EXAMPLES.map((example) =>
      make("button", { class: "chip", click: () => translate(example) }, example)))],
    views: [sentence, row(play, button(t("Back"), () => go(at(step - 1))), button(t("Next"), () => go(at(step + 1))), tokens),
      make("div", { class: "pair inside" }, diagram.element, detail)],
    question: () => ({ figure: "playground", ...place }),
    draw(answer) {
      [step, last] = [answer.step, answer.written.length - 1];
      if (isMoved) keepInAddress(place);
      const shown = writtenSoFar(answer, go);
      refill(sentence, ...shown.sentence);
      refill(tokens, ...shown.tokens);
      refill(detail, ...boxDetail(answer, place.matrix, go));
      // Last, because it measures its boxes, which lays the page out.
      diagram.draw(answer);
      showColumn(detail, answer, place.matrix);
    },
  };
}
