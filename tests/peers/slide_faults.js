/** What is wrong with the slide that is showing, as a list of sentences. */
() => {
  const slide = document.querySelector("article.current section");
  const stage = slide.getBoundingClientRect();
  const faults = new Set();
  const inside = (root) => [...root.querySelectorAll("*")].flatMap((each) => [each, ...(each.shadowRoot ? inside(each.shadowRoot) : [])]);
  const seen = inside(slide).filter((each) => each.checkVisibility() && each.getBoundingClientRect().width > 0);
  const nav = document.querySelector("nav").getBoundingClientRect();
  const meet = (a, b, slack) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const words = (element) => element.textContent.trim().slice(0, 30);
  const beside = slide.querySelector(".beside figure")?.getBoundingClientRect();
  for (const element of seen) {
    const box = element.getBoundingClientRect();
    const style = getComputedStyle(element);
    const hasText = element.matches("input, select") || [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const isDrawn = element.closest("figure");
    if (hasText) {
      const { a, b } = element.getScreenCTM?.() ?? { a: element.currentCSSZoom, b: 0 };
      const size = parseFloat(style.fontSize) * Math.hypot(a, b);
      if (size < 16) faults.add(`labels of ${size.toFixed(1)} px`);
      if (!element.matches("pre > code") && meet(box, nav, 6)) faults.add("words lie under the buttons");
    }
    if (isDrawn && element !== isDrawn) continue;
    if (box.top < stage.top - 1 || box.left < stage.left - 1 || box.bottom > stage.bottom + 1 || box.right > stage.right - 8) faults.add("it overflows");
    if (hasText && beside && box.right > beside.left + 8) faults.add("words run into the picture");
    const hasMore = element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1;
    if (hasMore && style.overflowX !== "visible" && !element.matches("svg, input, select")) faults.add(`“${words(element)}” is cut`);
    if (element.matches("pre") && /plot::|Figure::/.test(element.textContent)) faults.add("plotting code shows");
  }
  return [...faults];
}
