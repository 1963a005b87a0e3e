/* exported homeworkBar */
// The points so far, and the way in and out: answers.py.

function saveFile() {
  const sections = COURSE.exercises.map((exercise) => `${exercise.marker}${answers.get(exercise).code.trimEnd()}\n`);
  // With a type that it knows, a phone's browser would add its own ending to the name.
  const href = URL.createObjectURL(new Blob([COURSE.header, ...sections], { type: "application/octet-stream" }));
  make("a", { href, download: "answers.py" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Exercise[]} exercises @returns {Promise<string>} What to tell the reader. */
async function checkEach(exercises) {
  const wrong = [];
  for (const exercise of exercises) {
    const { problem, fault } = await checker.check(exercise);
    if (problem) return problem;
    if (fault) wrong.push(t("{name}: {value}", { name: exercise.name, value: fault.name }));
  }
  if (!wrong.length) return exercises.length ? t("Checked: {count}. All are right.", { count: exercises.length }) : t("No exercise is begun yet.");
  return [t("Checked: {count}. Not right yet: {wrong}.", { count: exercises.length, wrong: wrong.length }), ...wrong].join("\n");
}

/** A starter in the file replaces nothing. @param {File} file @returns {Promise<string>} What to tell the reader. */
async function loadFile(file) {
  if (file.size > COURSE.mostBytes) return t("This file is past the limit of {most} bytes.", { most: COURSE.mostBytes });
  const reply = await checker.ask({ task: "split", bytes: [...new Uint8Array(await file.arrayBuffer())] });
  if (reply.problem) return reply.problem;
  const loaded = COURSE.exercises.filter(({ name }) => name in reply.answers);
  if (!loaded.length) return t("This file has only starters, so nothing has changed.");
  const differs = (/** @type {Exercise} */ exercise) => answers.get(exercise).code.trim() !== reply.answers[exercise.name].trim();
  const names = loaded.filter((exercise) => answers.isBegun(exercise) && differs(exercise)).map(({ name }) => name).join(t(", "));
  if (names && !confirm(t("This replaces your work on {names}. Go on?", { names }))) return t("Nothing was loaded.");
  loaded.filter(differs).forEach((exercise) => answers.set(exercise, { code: reply.answers[exercise.name] }));
  return `${t("Answers loaded: {count}.", { count: loaded.length })}\n${await checkEach(loaded)}`;
}

/** @param {number} set */
function pointsSoFar(set) {
  const exercises = COURSE.exercises.filter((exercise) => exercise.set === set);
  const sum = (/** @type {Exercise[]} */ some) => some.reduce((total, { points }) => total + points, 0);
  const [words, bar] = [make("strong", {}), make("progress", { max: sum(exercises), "aria-hidden": true })];
  answers.watch(() => {
    bar.value = sum(exercises.filter((exercise) => answers.isRight(exercise)));
    words.textContent = t("{points} of {total} points", { points: bar.value, total: bar.max });
  });
  const href = new URL(`../${EDITION.language}/homework/set-${set}.html`, FOLDER).href;
  return make("p", { class: "points" }, make("a", { href }, COURSE.titles[set - 1]), words, bar);
}

/** @param {HTMLElement} bar */
function homeworkBar(bar) {
  const sets = (bar.dataset.sets ?? "").split(" ").map(Number);
  const told = make("p", { class: "told", role: "status" });
  /** @type {Promise<string> | undefined} */
  let latest;
  const tell = async (/** @type {Promise<string>} */ work) => {
    [latest, told.textContent] = [work, t("Checking…")];
    const text = await work;
    if (latest === work) told.textContent = text;
  };
  const chooser = make("input", { type: "file", hidden: true });
  chooser.addEventListener("change", () => {
    const file = chooser.files?.[0];
    if (file) tell(loadFile(file).finally(() => (chooser.value = "")));
  });
  const checkAll = () => tell(checkEach(COURSE.exercises.filter((exercise) => sets.includes(exercise.set) && answers.isBegun(exercise))));
  // An edit to one answer can break another that shares its imports, so the file as a whole is checked once more.
  const save = () => {
    saveFile();
    tell(checkEach(COURSE.exercises.filter((exercise) => answers.isBegun(exercise))));
  };
  const buttons = [action(t("Save answers.py"), save), action(t("Load answers.py"), () => chooser.click()), action(t("Check all"), checkAll)];
  bar.append(answers.warning(), ...sets.map(pointsSoFar), make("div", { class: "actions" }, ...buttons, chooser), checker.meter(), told);
}
