// Shows one slide at a time, and keeps its number in the address. Without this they stand one below another.

(() => {
  const STAGE = { width: 1280, height: 720 };
  /** Small print in a picture grows to this many pixels of the stage, but never past the room that it was drawn with. */
  const LABEL = { least: 16.1, room: 13 };
  const SMALLEST_ZOOM = 0.5;
  const root = document.documentElement;
  const slides = [...document.querySelectorAll("article")];
  const [back, next] = document.querySelectorAll("nav button");
  const counter = /** @type {HTMLElement} */ (document.querySelector("nav output"));
  const isSpeaker = root.classList.toggle("speaker", new URLSearchParams(location.search).has("notes"));
  /** Of either edition, so that the notes may be in another language than the slides. */
  const otherWindows = new BroadcastChannel(location.pathname.replace(/[^/]*(?=\/notebooks\/[^/]*$)/, ""));
  let current = 0;

  /** @param {number} index @param {boolean} isRevealed Whether what waits for a click is shown. */
  function show(index, isRevealed) {
    current = Math.min(Math.max(index, 0), slides.length - 1);
    slides.forEach((slide, n) => slide.classList.toggle("current", n === current));
    slides[current].classList.toggle("revealed", isRevealed);
    counter.textContent = `${current + 1} / ${slides.length}`;
    history.replaceState({ isRevealed }, "", `#${current + 1}`);
    for (const link of document.querySelectorAll("a.switch, a.notes")) /** @type {HTMLAnchorElement} */ (link).hash = location.hash;
    scrollTo(0, 0);
  }

  /** @param {number} by */
  function turn(by) {
    const slide = slides[current];
    const waits = by === 1 && slide.querySelector(".later") && !slide.matches(".revealed");
    if (waits || (by > 0 && current === slides.length - 1)) show(current, true);
    else show(current + by, by < 0);
  }

  function tell() {
    otherWindows.postMessage({ current, isRevealed: history.state.isRevealed, isBlank: root.matches(".blank"), isSpeaker });
  }

  /** @param {SVGSVGElement} frame @param {number} stageScale */
  function fitLabels(frame, stageScale) {
    const scale = (frame.getScreenCTM()?.a ?? 0) / stageScale;
    const { x, y, width, height } = frame.viewBox.baseVal;
    const [from, to] = [[x - 2, y - 5], [x + width + 2, y + height + 5]].map((corner) => new DOMPoint(...corner).matrixTransform(frame.getScreenCTM() ?? undefined));
    for (const label of /** @type {NodeListOf<SVGElement>} */ (frame.querySelectorAll("[font-size]"))) {
      label.style.fontSize = `${Math.max(Number(label.getAttribute("font-size")), Math.min(LABEL.least / scale, LABEL.room))}px`;
    }
    // Half a label, at the edge of a crop, is worse than none.
    const cut = [...frame.querySelectorAll("text")].filter((label) => {
      const { left, top, right, bottom } = label.getBoundingClientRect();
      return left < from.x || top < from.y || right > to.x || bottom > to.y;
    });
    cut.forEach((label) => label.remove());
  }

  /** A long sentence can outgrow the slide. Past the smallest zoom it scrolls. @param {HTMLElement} figure */
  function fitFigure(figure) {
    figure.style.zoom = "";
    const { clientHeight, scrollHeight } = figure.closest(".piece") ?? figure;
    if (scrollHeight > clientHeight + 1) figure.style.zoom = String(Math.max(clientHeight / scrollHeight - 0.02, SMALLEST_ZOOM));
  }

  function fit() {
    const scale = Math.min(innerWidth * (isSpeaker ? 0.58 : 1) / STAGE.width, innerHeight / STAGE.height);
    root.style.setProperty("--scale", String(scale));
    if (getComputedStyle(slides[0]).position !== "fixed") return;
    document.querySelectorAll("figure > svg > svg").forEach((frame) => fitLabels(/** @type {SVGSVGElement} */ (frame), scale));
  }

  /** @type {Record<string, number>} */
  const MOVES = { ArrowLeft: -1, ArrowUp: -1, PageUp: -1, ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, Home: -slides.length, End: slides.length };
  addEventListener("keydown", (event) => {
    const isPress = event.key === " " && event.target !== document.body;
    if (isPress || event.altKey || event.ctrlKey || event.metaKey) return;
    // A clicker's third button sends one of these.
    root.classList.toggle("blank", [".", "b"].includes(event.key) && !root.matches(".blank"));
    if (event.key === "f") root.requestFullscreen();
    if (MOVES[event.key]) {
      event.preventDefault();
      turn(MOVES[event.key]);
    }
    tell();
  });
  back.addEventListener("click", () => turn(-1));
  next.addEventListener("click", () => turn(1));
  document.querySelector("nav")?.addEventListener("click", ({ detail, target }) => {
    // What a mouse has clicked must not keep the space bar.
    if (detail && target instanceof HTMLElement) target.blur();
    root.classList.remove("blank");
    tell();
  });
  otherWindows.addEventListener("message", ({ data }) => {
    if (!isSpeaker && !data.isSpeaker) return;
    show(data.current, data.isRevealed);
    root.classList.toggle("blank", data.isBlank);
  });
  const arrive = () => show((parseInt(location.hash.slice(1)) || 1) - 1, Boolean(history.state?.isRevealed));
  addEventListener("hashchange", arrive);
  addEventListener("resize", fit);
  document.fonts.ready.then(fit);

  for (const figure of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("live-figure, attention-explorer"))) {
    // Each window has its own, and the audience would not see this one change.
    figure.inert = isSpeaker;
    const onload = () => figure.addEventListener("drawn", () => fitFigure(figure));
    const dress = () => figure.shadowRoot?.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: "../slide-figures.css", onload }));
    if (figure.shadowRoot) dress();
    else figure.addEventListener("drawn", dress, { once: true });
  }
  slides.slice(1).forEach((slide, n) => slides[n].querySelector("aside")?.setAttribute("data-next", `→ ${slide.querySelector("h2")?.textContent}`));
  if (isSpeaker) /** @type {HTMLAnchorElement} */ (document.querySelector("a.switch")).search = location.search;
  counter.parentElement?.removeAttribute("hidden");
  Reflect.get(window, "hljs")?.initHighlighting();
  arrive();
  fit();
})();
