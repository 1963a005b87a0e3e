// The frame around a live figure: it asks the worker, and shows either the answer or what is wrong.

const STYLES = `/* styles */`;
const WORKER = new URL("worker.js", /** @type {HTMLScriptElement} */ (document.currentScript).src);
const WORD_LIST = new URL(`../${EDITION.language}/docs/phrasebook.html#word-list`, WORKER);

/**
 * @template A
 * @typedef {object} Figure
 * @property {string} title
 * @property {string} about What it shows, and what to do with it.
 * @property {Node[]} controls
 * @property {Node[]} views These fade while the input is wrong.
 * @property {() => object} question
 * @property {(answer: A) => void} draw
 */

/** @type {Record<string, (refresh: () => void) => Figure<any>>} */
const FIGURES = {
  projections: (refresh) => headFigure(refresh, "projections"),
  weights: (refresh) => headFigure(refresh, "weights"),
  context: (refresh) => headFigure(refresh, "context"),
  order: (refresh) => orderFigure(refresh, false),
  parts: (refresh) => orderFigure(refresh, true),
  training: trainingFigure,
  merges: mergesFigure,
  sampling: samplingFigure,
  rank: lowRankFigure,
  playground: playgroundFigure,
  ...Object.fromEntries(Object.keys(SENTENCE_CELLS).map((cell) => [cell, (/** @type {() => void} */ refresh) => sentenceFigure(refresh, cell)])),
};

class LiveFigure extends HTMLElement {
  figure = FIGURES[this.dataset.figure ?? ""](() => this.refresh());
  message = make("div", { role: "status" });
  views = make("div", { class: "results" }, ...this.figure.views);
  /** One question is out at a time, and of those that wait only the newest is asked. */
  isStale = false;

  connectedCallback() {
    const near = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      near.disconnect();
      this.start();
    }, { rootMargin: "100% 0px" });
    near.observe(this);
  }

  start() {
    if (location.protocol === "file:") return this.giveUp(t("A live figure cannot load from a file; serve the book over HTTP."));
    this.replaceChildren(note(t("Loading a live figure…")));
    this.worker = new Worker(WORKER);
    this.worker.addEventListener("error", () => this.giveUp(t("The figure could not load.")));
    this.worker.addEventListener("message", ({ data }) => this.show(data));
    this.refresh();
  }

  /** @param {string} why */
  giveUp(why) {
    this.replaceChildren(note(why, " ", t("The stored picture stands in its place.")));
  }

  refresh() {
    this.isStale = this.ariaBusy === "true";
    this.ariaBusy = "true";
    if (!this.isStale) this.worker?.postMessage({ ...this.figure.question(), language: EDITION.language });
  }

  /** @param {{problem?: string, failure?: string, notes?: string[], hasStrangeWords?: boolean}} answer */
  show(answer) {
    this.ariaBusy = "false";
    const problem = answer.failure ? t("The figure could not load ({why}).", { why: answer.failure }) : answer.problem;
    if (problem && answer.failure && !this.shadowRoot) return this.giveUp(problem);
    if (!this.shadowRoot) this.open();
    const lines = problem ? [problem] : answer.notes ?? [];
    const notices = lines.map((line) => make("p", { class: "notice" }, line));
    if (answer.hasStrangeWords) notices.at(-1)?.append(" ", make("a", { href: WORD_LIST.href }, t("See the words that it knows.")));
    if (this.message.textContent !== notices.map((notice) => notice.textContent).join("")) this.message.replaceChildren(...notices);
    this.views.inert = Boolean(problem);
    const wasStale = this.isStale;
    if (!problem) this.figure.draw(answer);
    this.dispatchEvent(new Event("drawn"));
    if (wasStale) this.refresh();
  }

  open() {
    const { title, about, controls } = this.figure;
    followTheme(this);
    this.setAttribute("ready", "");
    this.attachShadow({ mode: "open" }).append(make("style", {}, STYLES),
      make("h2", { class: "title" }, make("span", { class: "badge" }, t("live")), title),
      make("p", {}, ...subscripted(about)), ...controls, this.message, this.views);
  }
}

customElements.define("live-figure", LiveFigure);
