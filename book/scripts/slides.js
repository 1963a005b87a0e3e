// Without this the slides still scroll, one to a screen. It adds keys and buttons, and fits each slide to the screen.

(() => {
  const slides = [...document.querySelectorAll("section")];
  const [[back, next], counter] = [document.querySelectorAll("nav button"), /** @type {HTMLElement} */ (document.querySelector("nav output"))];
  const current = () => Math.max(0, slides.findLastIndex((slide) => slide.getBoundingClientRect().top < innerHeight / 2));

  /** @param {number} by */
  function turn(by) {
    const slide = slides[current() + by];
    if (slide) location.replace(`#${slide.id}`);
    slide?.scrollIntoView();
  }

  /** A tall picture stands beside its words, and the type shrinks until all is in sight. @param {HTMLElement} slide */
  function fit(slide) {
    const body = /** @type {HTMLElement} */ (slide.querySelector(".body"));
    const pictures = /** @type {HTMLImageElement[]} */ ([...body.querySelectorAll(".picture > img")]);
    pictures.forEach((picture) => (picture.style.flexGrow = String(picture.naturalWidth)));
    const width = pictures.reduce((sum, picture) => sum + picture.naturalWidth, 0);
    body.classList.toggle("beside", body.children.length > 1 && pictures.some((picture) => width < 1.6 * picture.naturalHeight));
    for (let size = 100; size >= 60; size -= 5) {
      body.style.fontSize = `${size}%`;
      if (body.scrollHeight <= body.clientHeight + 1 && body.scrollWidth <= body.clientWidth + 1) break;
    }
  }

  function count() {
    counter.textContent = `${current() + 1} / ${slides.length}`;
    /** @type {HTMLAnchorElement} */ (document.querySelector("nav .switch")).hash = slides[current()].id;
  }

  back.addEventListener("click", () => turn(-1));
  next.addEventListener("click", () => turn(1));
  addEventListener("keydown", (event) => {
    const isFree = event.target === document.body;
    const by = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1, " ": isFree ? 1 : 0 }[event.key];
    if (!by || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    turn(by);
  });
  addEventListener("scroll", count);
  for (const name of ["load", "resize"]) addEventListener(name, () => slides.forEach(fit));
  document.fonts.ready.then(() => slides.forEach(fit));
  slides.forEach((slide) => slide.addEventListener("toggle", () => fit(slide), true));
  counter.parentElement?.removeAttribute("hidden");
  count();
  Reflect.get(window, "hljs")?.initHighlighting();
})();
