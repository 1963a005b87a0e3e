/* exported samplingFigure */
// Lesson 19.

/** @typedef {{prompts: string[], likeliest: [string, number][], kept: number, vocabulary: number}} SamplingAnswer */

/** @param {() => void} refresh @returns {Figure<SamplingAnswer>} */
function samplingFigure(refresh) {
  const ALL = 51;
  const prompt = menu(t("Prompt"), {}, refresh);
  const temperature = slider(t("Temperature"), { min: 0, max: 2, step: 0.05, value: 1 }, refresh, (value) => number(value));
  const topK = slider("Top-k", { min: 1, max: ALL, step: 1, value: ALL }, refresh, (value) => (value === ALL ? t("all") : String(value)));
  const topP = slider("Top-p", { min: 0.05, max: 1, step: 0.05, value: 1 }, refresh, (value) => number(value));
  const view = make("div", { class: "wide-bars" });
  return {
    title: t("Shape the draw"),
    about: t("Each bar is a token's chance of coming next, from GPT-2's stored logits. Move the three settings, and compare a prompt that GPT-2 is sure of with one that it is not."),
    controls: [row(prompt.label), row(temperature.label, topK.label, topP.label)],
    views: [view],
    question: () => ({
      figure: "sampling", prompt: Number(prompt.input.value), temperature: temperature.input.valueAsNumber,
      top_k: topK.input.valueAsNumber === ALL ? null : topK.input.valueAsNumber, top_p: topP.input.valueAsNumber,
    }),
    draw({ prompts, likeliest, kept, vocabulary }) {
      if (!prompt.input.length) prompt.input.append(...prompts.map((text, n) => new Option(text, String(n))));
      refill(view, make("p", { class: "verdict" }, t("The settings keep {kept} of {all} tokens.", { kept: kept.toLocaleString("en"), all: vocabulary.toLocaleString("en") })),
        chancesOfAll(t, likeliest));
    },
  };
}
