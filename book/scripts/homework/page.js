// Brings a page's exercises to life. Nothing large loads until one is opened.

for (const box of document.querySelectorAll(".exercise, .homework-bar, .finale")) {
  if (!(box instanceof HTMLElement)) continue;
  // mdBook has its own use for the arrows, s, / and ?.
  box.addEventListener("keydown", (event) => event.stopPropagation());
  const exercise = COURSE.exercises.find(({ name }) => name === box.dataset.exercise);
  if (exercise && box instanceof HTMLDetailsElement) exerciseFold(box, exercise);
  if (box.matches(".homework-bar")) homeworkBar(box);
  if (box.matches(".finale")) finaleBox(box);
}
