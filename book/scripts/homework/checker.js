/* exported checker */
// The page's side of the worker. Questions wait their turn, and one that runs too long costs the worker its life.

/**
 * @typedef {{name: string, detail: string, printed?: string}} Fault
 * @typedef {{problem?: string, fault?: Fault | null}} Reply And whatever else its task gives.
 */

/** It sends `progress` while Python loads. */
class Checker extends EventTarget {
  /** @type {Worker | undefined} */
  worker;
  /** Of Python's files. It is 1 while Python starts, and undefined when nothing is loading. @type {number | undefined} */
  share;
  /** @type {Promise<unknown>} */
  turn = Promise.resolve();
  /** Of the question that is out. @type {((reply: Reply) => void) | undefined} */
  asker;
  /** Why Python did not load, if no question was there to be told. */
  problem = "";
  clock = 0;

  start() {
    if (this.worker || location.protocol === "file:") return;
    this.worker = new Worker(new URL("worker.js", FOLDER), { type: "module" });
    this.worker.addEventListener("error", () => this.fail("worker.js"));
    this.worker.addEventListener("message", ({ data }) => this.hear(data));
    this.progress(0);
  }

  /** @param {Reply} reply */
  settle(reply) {
    if (!this.asker) this.progress(this.share, reply.problem);
    this.asker?.(reply);
    this.asker = undefined;
  }

  /** @param {number | undefined} share */
  progress(share, problem = "") {
    [this.share, this.problem] = [share, problem];
    this.dispatchEvent(new Event("progress"));
  }

  /** @param {{share?: number, isReady?: true, seconds?: number, failure?: string, reply?: Reply}} message */
  hear({ share, isReady, seconds, failure, reply }) {
    clearTimeout(this.clock);
    if (share !== undefined || isReady) this.progress(share);
    if (seconds) this.clock = setTimeout(() => this.cutOff(seconds), 1000 * seconds);
    if (failure) this.fail(failure);
    if (reply) this.settle(reply);
  }

  stop() {
    this.worker?.terminate();
    this.worker = undefined;
    this.progress(undefined);
  }

  /** @param {number} seconds */
  cutOff(seconds) {
    this.stop();
    this.start();
    const detail = t("It was stopped after {seconds} seconds. Is there a loop that never ends?", { seconds });
    this.settle({ fault: { name: t("too slow"), detail } });
  }

  /** The next question starts afresh. @param {string} why */
  fail(why) {
    this.stop();
    this.settle({ problem: t("Python could not load, or has stopped ({why}). Your answer is still here: try again.", { why }) });
  }

  /** @param {object} question @returns {Promise<Reply & Record<string, any>>} */
  ask(question) {
    const asked = () => new Promise((asker) => {
      this.start();
      this.asker = asker;
      if (!this.worker) this.settle({ problem: t("Python cannot load from a file; serve the book over HTTP.") });
      this.worker?.postMessage({ ...question, language: EDITION.language });
    });
    return (this.turn = this.turn.then(asked));
  }

  /** Checks an answer as it stands now, and stores the result. @param {Exercise} exercise */
  async check(exercise) {
    const [all, seed] = [answers.all(), crypto.getRandomValues(new Uint32Array(1))[0]];
    const reply = await this.ask({ task: "check", name: exercise.name, seed, answers: all });
    const passed = reply.fault ? undefined : all[exercise.name];
    if (!reply.problem && passed !== answers.get(exercise).passed) answers.set(exercise, { passed });
    this.dispatchEvent(new CustomEvent(`checked ${exercise.name}`, { detail: { reply, code: all[exercise.name] } }));
    return reply;
  }

  /** An element that shows how far Python has loaded. */
  meter() {
    const [words, bar] = [make("span", {}), make("progress", {})];
    const shown = make("label", { class: "meter" }, words, bar);
    const draw = () => {
      bar.hidden = this.share === undefined;
      shown.hidden = bar.hidden && !this.problem;
      bar.value = this.share ?? 0;
      const loading = t("Loading Python: {share}%", { share: Math.floor(100 * bar.value) });
      words.textContent = this.problem || (this.share === 1 ? t("Starting Python…") : loading);
    };
    this.addEventListener("progress", draw);
    draw();
    return shown;
  }
}

const checker = new Checker();
