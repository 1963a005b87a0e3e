/* exported COURSE, FOLDER, answers */
// The reader's answers, in the browser's storage. Each has a key of its own, so two tabs never write over each other's.

/**
 * @typedef {object} Exercise As `checker/src/sets.rs` writes it.
 * @property {string} name
 * @property {number} set
 * @property {number} points
 * @property {string} starter
 * @property {string[]} starters In each edition.
 * @property {string} marker
 * @property {string[]} hints
 * @property {boolean} isInFinale
 * @typedef {{format: number, code: string, passed?: string}} Stored `passed` is the code that was last found right.
 */

/** @type {{header: string, mostBytes: number, titles: string[], exercises: Exercise[]}} */
const COURSE = /* course */ JSON.parse("{}");
const FOLDER = /** @type {HTMLScriptElement} */ (document.currentScript).src;
const FORMAT = 1;
const KEY = "transformer-steps:answer:";

/** It sends `change` whenever anything that it tells may have changed. */
class Answers extends EventTarget {
  /** What the browser would not take. @type {Map<string, Stored>} */
  unstored = new Map();
  isRefused = false;
  hasNewer = false;

  constructor() {
    super();
    try {
      localStorage.setItem(`${KEY}?`, "");
      localStorage.removeItem(`${KEY}?`);
    } catch {
      this.isRefused = true;
    }
    // A tab that was frozen hears nothing of the others until it is shown again.
    for (const name of ["storage", "pageshow", "focus"]) addEventListener(name, () => this.changed());
    document.addEventListener("visibilitychange", () => this.changed());
    addEventListener("beforeunload", (event) => this.unstored.size && event.preventDefault());
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** Calls `draw` now, and at every change. @param {() => void} draw */
  watch(draw) {
    this.addEventListener("change", draw);
    draw();
  }

  /** @param {Exercise} exercise @returns {Stored | null} */
  stored({ name }) {
    try {
      const stored = JSON.parse(localStorage.getItem(KEY + name) ?? "null");
      this.hasNewer ||= stored?.format > FORMAT;
      return stored;
    } catch {
      return null;
    }
  }

  /** @param {Exercise} exercise @returns {Stored} */
  get(exercise) {
    const stored = this.unstored.get(exercise.name) ?? this.stored(exercise);
    return stored?.format === FORMAT ? stored : { format: FORMAT, code: exercise.starter };
  }

  /** @param {Exercise} exercise @param {Partial<Stored>} change */
  set(exercise, change) {
    const stored = { ...this.get(exercise), ...change };
    this.unstored.set(exercise.name, stored);
    try {
      if ((this.stored(exercise)?.format ?? FORMAT) <= FORMAT) {
        localStorage.setItem(KEY + exercise.name, JSON.stringify(stored));
        this.unstored.delete(exercise.name);
      }
    } catch {
      // It stays in `unstored`, which the warning tells of.
    }
    this.changed();
  }

  /** @param {Exercise} exercise */
  isRight(exercise) {
    const { code, passed } = this.get(exercise);
    return code.trimEnd() === passed?.trimEnd();
  }

  /** The other edition's starter is not work either. @param {Exercise} exercise */
  isBegun(exercise) {
    const bare = (/** @type {string} */ code) => code.replace(/\s+/g, "");
    return !exercise.starters.map(bare).includes(bare(this.get(exercise).code));
  }

  /** Every editor's text, by its exercise's name. */
  all() {
    return Object.fromEntries(COURSE.exercises.map((exercise) => [exercise.name, this.get(exercise).code]));
  }

  /** An element that speaks up as soon as work is at risk. */
  warning() {
    const shown = make("p", { class: "problem", role: "alert" });
    this.watch(() => {
      COURSE.exercises.forEach((exercise) => this.stored(exercise));
      const text = this.hasNewer
        ? t("Some answers were stored by a newer book, and this page leaves them as they are. Reload it, after saving answers.py.")
        : this.isRefused || this.unstored.size
          ? t("This browser will not store your answers. Press “Save answers.py” before you leave the page.")
          : "";
      if (shown.textContent !== text) shown.textContent = text;
    });
    return shown;
  }
}

const answers = new Answers();
