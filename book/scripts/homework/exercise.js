/* exported action, exerciseFold */
// One exercise: its editor, its buttons, and what the check says.

/** A button that ignores presses while its work runs. Disabling it would drop the focus. @param {string} name @param {() => unknown} work */
function action(name, work) {
  const button = make("button", { type: "button" }, name);
  button.addEventListener("click", async () => {
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    try {
      await work();
    } finally {
      button.ariaDisabled = "false";
    }
  });
  return button;
}

/** With `code` set as code. @param {string} text */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((run, n) => (n % 2 ? make("code", {}, run) : run));
}

/** @param {Exercise} exercise @param {Reply} reply */
function verdict({ points }, { problem, fault }) {
  if (problem) return [make("p", { class: "problem" }, problem)];
  if (!fault) return [make("p", { class: "passed" }, "✓ ", t("Right. Points: {points}", { points }))];
  // A student's own lines and numbers keep their columns, and the advice wraps.
  const line = (/** @type {string} */ text) => (text.startsWith(" ") ? make("div", { class: "columns" }, text) : make("div", {}, ...withCode(text)));
  const printed = make("pre", { class: "columns" }, fault.printed ?? "");
  return [make("p", { class: "failed" }, "✗ ", fault.name), make("div", { class: "detail" }, ...fault.detail.split("\n").map(line), printed)];
}

/** @param {Exercise} exercise */
function hints({ hints }) {
  const list = make("ol", { class: "hints", "aria-live": "polite" });
  const button = action(t("Hint"), () => {
    const next = hints[list.children.length];
    if (next) list.append(make("li", {}, ...withCode(next)));
    button.textContent = t("Hint {number} of {count}", { number: list.children.length, count: hints.length });
  });
  return { list, button };
}

/** @param {HTMLDetailsElement} fold @param {Exercise} exercise */
function exerciseFold(fold, exercise) {
  const mark = make("span", { class: "mark" });
  fold.querySelector("summary")?.append(mark);
  answers.watch(() => {
    mark.classList.toggle("passed", answers.isRight(exercise));
    mark.textContent = answers.isRight(exercise) ? `✓ ${t("right")}` : answers.isBegun(exercise) ? t("begun") : "";
  });

  const [result, parent, hint] = [make("div", { class: "result", role: "status" }), make("div", { class: "editor" }), hints(exercise)];
  /** The code whose verdict is awaited. @type {string | undefined} */
  let waiting;
  checker.addEventListener(`checked ${exercise.name}`, (event) => {
    const { reply, code } = /** @type {CustomEvent} */ (event).detail;
    if (code === waiting) waiting = undefined;
    // A verdict on code that has changed since would mislead.
    if (code === answers.get(exercise).code) result.replaceChildren(...verdict(exercise, reply));
    else if (waiting === undefined) result.replaceChildren();
  });
  answers.watch(() => answers.isRight(exercise) || result.querySelector(".passed")?.remove());
  const check = action(t("Check"), () => {
    if (waiting === answers.get(exercise).code) return;
    waiting = answers.get(exercise).code;
    result.replaceChildren(make("p", {}, t("Checking…")));
    checker.check(exercise);
  });
  const reset = action(t("Start again"), () => {
    if (answers.isBegun(exercise) && !confirm(t("Replace your answer to {name} by the starter?", { name: exercise.name }))) return;
    answers.set(exercise, { code: exercise.starter });
    result.replaceChildren();
  });
  check.className = "main";

  let attempts = 0;
  const open = async () => {
    if (!fold.open) return;
    checker.start();
    // A browser remembers that an address failed to load.
    const loaded = await import(new URL(attempts++ ? `editor.js?${attempts}` : "editor.js", FOLDER).href).catch(() => null);
    if (parent.isConnected) return;
    if (!loaded) {
      result.replaceChildren(...verdict(exercise, { problem: t("The editor could not load. Serve the book over HTTP, and open the exercise again.") }));
      return fold.append(result);
    }
    result.querySelector(".problem")?.remove();
    fold.querySelector(".starter")?.remove();
    const keys = make("p", { class: "aside keys" }, t("Ctrl+Enter (⌘+Enter on a Mac) checks. Tab indents; Esc and then Tab leaves the editor."));
    fold.append(answers.warning(), parent, make("div", { class: "actions" }, check, hint.button, reset), keys, hint.list, checker.meter(), result);
    const typed = (/** @type {string} */ code) => answers.set(exercise, { code });
    const label = t("Your answer to {name}", { name: exercise.name });
    const show = loaded.editor({ parent, code: answers.get(exercise).code, label, typed, check: () => check.click() });
    answers.watch(() => show(answers.get(exercise).code));
  };
  fold.addEventListener("toggle", open);
  open();
}
