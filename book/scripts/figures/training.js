/* exported trainingFigure */
// Lesson 12.

/**
 * @typedef {object} TrainingAnswer
 * @property {number} step
 * @property {number} steps
 * @property {number} weights
 * @property {[step: number, loss: number][]} losses
 * @property {string | null} target Known only for the first sentence.
 * @property {string} translation
 * @property {Kind} kind
 * @property {Packed[]} alphas
 * @property {number} aligner
 * @property {number} agreement
 * @property {number | null} exact Measured at the end.
 * @property {number} heldOut
 */

const STEPS_AT_ONCE = 5;

/** @param {TrainingAnswer} answer */
function lossCurve({ losses, steps }) {
  /** @param {number} step @param {number} loss */
  const at = (step, loss) => ({ x: 24 + 262 * step / steps, y: 190 - 25 * loss });
  const rules = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((loss) => {
    const { x, y } = at(0, loss);
    return [shape("line", { x1: x, y1: y, x2: at(steps, 0).x, y2: y, class: loss ? "rule" : "axis" }), shape("text", { x: 16, y: y + 3, class: "mark" }, String(loss))];
  });
  const marks = [0, steps / 3, 2 * steps / 3, steps].map((step) => shape("text", { x: at(step, 0).x, y: 203, class: "mark" }, String(step)));
  const points = losses.map(([step, loss]) => Object.values(at(step, loss)).join()).join(" ");
  return shape("svg", { class: "plane", viewBox: "0 0 300 220", role: "img", "aria-label": t("The loss at each step") }, ...rules, ...marks,
    shape("text", { x: 155, y: 217, class: "mark" }, t("step")), shape("text", { x: 48, y: 10, class: "mark" }, t("loss")), shape("polyline", { points, class: "loss" }));
}

/** @param {() => void} refresh @returns {Figure<TrainingAnswer>} */
function trainingFigure(refresh) {
  let [step, isRunning] = [0, false];
  /** @param {boolean} goes */
  const run = (goes) => {
    [isRunning, train.textContent] = [goes, goes ? t("Pause") : t("Train")];
    if (goes) refresh();
  };
  const train = button(t("Train"), () => run(!isRunning), { class: "action main" });
  const restart = button(t("Start again"), () => {
    [step, train.disabled] = [0, false];
    run(false);
    refresh();
  });
  const text = textBox(t("Sentence"), "玛丽明天会在公园打网球。", refresh);
  const shown = menu(t("Head"), { "": t("the best aligner") }, refresh);
  const [reading, view] = [make("div", {}), make("div", { class: "pair" })];
  return {
    title: t("Train a translator here"),
    about: t("This model starts from random weights, and is smaller than the lesson's, with one block on each side. Press Train. The loss falls, and the cross-attention turns from noise into an alignment. Then type a Chinese sentence of your own."),
    controls: [row(train, restart, shown.label, text.label)],
    views: [reading, view],
    question: () => ({ figure: "training", step, text: text.input.value }),
    draw(answer) {
      const { steps, weights, losses, target, translation, kind, alphas, aligner, agreement, exact, heldOut } = answer;
      if (shown.input.length === 1) shown.input.append(...alphas.map((_, n) => new Option(String(n))));
      const [loss, open] = [losses.at(-1)?.[1], Number(shown.input.value || aligner)];
      refill(reading,
        make("p", { class: "verdict" }, loss
          ? t("Step {step} of {steps}. Loss {loss}.", { step: answer.step, steps, loss: number(loss) })
          : t("Step {step} of {steps}. {weights} random weights.", { step: answer.step, steps, weights: weights.toLocaleString("en") }),
        exact === null ? "" : ` ${t("Of {all} held-out sentences, {share}% are exactly right.", { all: heldOut, share: number(100 * exact, 0) })}`),
        make("p", {}, target ? t("It should write: {target}", { target }) : ""),
        make("p", { class: "attempt" }, ...spliced(t("It writes: {translation}"), { translation: make("b", {}, translation) })));
      refill(view, lossCurve(answer), make("div", { class: "roomy" },
        note(target ? t("Cross-attention head {head}, given the right translation.", { head: open }) : t("Cross-attention head {head}.", { head: open }), " ",
          open === aligner ? t("It finds the true source of {share}% of held-out words.", { share: number(100 * agreement, 0) }) : ""),
        weightTable(kind, { alpha: alphas[open] })));
      if (answer.step !== step) return;
      if (step >= steps) {
        train.disabled = true;
        run(false);
      } else if (isRunning) {
        step += STEPS_AT_ONCE;
        refresh();
      }
    },
  };
}
