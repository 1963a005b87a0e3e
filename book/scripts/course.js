// On every page and every deck of slides.

(() => {
  const figures = new URL("../live/figures.js", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  const root = document.documentElement;

  // The explorer and the live figures follow this attribute, which is JupyterLab's.
  const passTheme = () => (document.body.dataset.jpThemeLight = String(root.matches(".light, .rust")));
  new MutationObserver(passTheme).observe(root, { attributeFilter: ["class"] });
  passTheme();

  // The explorer has its own use for the arrow keys, which would turn the page.
  document.querySelector("attention-explorer")?.addEventListener("keydown", (event) => event.stopPropagation());

  addEventListener("load", () => {
    if (!document.querySelector("live-figure") || location.pathname.endsWith("/print.html")) return;
    document.head.append(Object.assign(document.createElement("script"), { src: figures.href }));
  });
})();
