/* exported finaleBox */
// The reader's own functions translate a sentence.

/** @param {string} sentence @returns {Promise<Node[]>} */
async function translated(sentence) {
  const names = COURSE.exercises.filter((exercise) => exercise.isInFinale && !answers.isRight(exercise)).map(({ name }) => name);
  if (names.length) return [make("p", {}, t("These are not right yet: {names}.", { names: names.join(t(", ")) }))];
  const { problem, fault, translation, svg, notes } = await checker.ask({ task: "finale", sentence, answers: answers.all() });
  if (!svg) return [make("p", { class: "problem" }, problem ?? fault?.detail ?? "")];
  const picture = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: t("Cross-attention, computed by your functions") });
  const remarks = notes.map((/** @type {string} */ text) => make("p", { class: "aside" }, text));
  return [make("p", { class: "passed" }, translation), ...remarks, make("div", { class: "picture" }, picture)];
}

/** @param {HTMLElement} box */
function finaleBox(box) {
  const input = make("input", { type: "text", value: box.dataset.sentence ?? "", maxlength: 200, "aria-label": t("A Chinese sentence") });
  const result = make("div", { class: "result", role: "status" });
  const button = action(t("Translate"), async () => {
    result.replaceChildren(make("p", {}, t("Translating…")));
    result.replaceChildren(...(await translated(input.value)));
  });
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && button.click());
  box.append(make("div", { class: "actions" }, input, button), checker.meter(), result);
}
