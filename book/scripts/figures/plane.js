/* exported Plane */
// Keys and a query of two numbers each, as points and an arrow.

const PLANE = { side: 300, margin: 26 };

class Plane {
  /** The lowest and the highest number on both axes. */
  range = [-2, 5];
  query = [0, 0];
  isDragging = false;
  drawing = shape("g", {});
  handle = shape("g", { class: "handle" }, shape("circle", { r: 24, fill: "transparent" }), shape("circle", { r: 8, class: "knob" }));
  svg = shape("svg", { class: "plane", viewBox: `0 0 ${PLANE.side} ${PLANE.side}` }, this.drawing);

  /** @param {(query: number[]) => void} [moved] Without it the query cannot be dragged. */
  constructor(moved) {
    if (!moved) return;
    /** @param {number[]} query */
    const move = (query) => {
      this.query = query.map((x) => Math.round(10 * Math.min(Math.max(x, this.range[0]), this.range[1])) / 10);
      moved(this.query);
    };
    /** @param {PointerEvent} event */
    const follow = ({ clientX, clientY }) => {
      const { left, bottom, width } = this.svg.getBoundingClientRect();
      move([clientX - left, bottom - clientY].map((pixels) => this.range[0] + (pixels * PLANE.side / width - PLANE.margin) / this.unit));
    };
    filled(this.handle, { tabindex: 0, role: "application", "aria-label": t("The query. The arrow keys move it.") }, []);
    this.svg.append(this.handle);
    this.svg.classList.add("draggable");
    this.svg.addEventListener("pointerdown", (event) => {
      // A finger anywhere else scrolls the page.
      if (event.pointerType === "touch" && !event.composedPath().includes(this.handle)) return;
      this.isDragging = true;
      this.svg.setPointerCapture(event.pointerId);
      follow(event);
    });
    this.handle.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    this.svg.addEventListener("pointermove", (event) => this.isDragging && follow(event));
    this.svg.addEventListener("lostpointercapture", () => (this.isDragging = false));
    this.handle.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: [-0.2, 0], ArrowRight: [0.2, 0], ArrowUp: [0, 0.2], ArrowDown: [0, -0.2] }[event.key];
      if (!step) return;
      event.preventDefault();
      move(this.query.map((x, axis) => x + step[axis]));
    });
  }

  get unit() {
    return (PLANE.side - 2 * PLANE.margin) / (this.range[1] - this.range[0]);
  }

  /** @param {number[]} point */
  place(point) {
    const [x, y] = point.map((value) => PLANE.margin + (value - this.range[0]) * this.unit);
    return { x, y: PLANE.side - y };
  }

  /** @param {string[]} labels @param {number[][]} k @param {number[]} query @param {number[]} alpha */
  draw(labels, k, query, alpha) {
    const all = [...k.flat(), ...query];
    if (!this.isDragging) this.range = [Math.floor(Math.min(-2, ...all)), Math.ceil(Math.max(5, ...all))];
    const [origin, tip, [low, high]] = [this.place([0, 0]), this.place(query), this.range];
    /** @param {number[]} from @param {number[]} to @param {string} role */
    const line = (from, to, role) => {
      const [a, b] = [this.place(from), this.place(to)];
      return shape("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: role });
    };
    const marks = Array.from({ length: high - low + 1 }, (_, n) => low + n).filter((n) => n % Math.ceil((high - low) / 12) === 0);
    const rules = marks.flatMap((n) => [line([n, low], [n, high], n ? "rule" : "axis"), line([low, n], [high, n], n ? "rule" : "axis"),
      shape("text", { x: this.place([n, 0]).x, y: PLANE.side - 14, class: "mark" }, number(n, 0)),
      shape("text", { x: 19, y: this.place([0, n]).y + 3, class: "mark" }, number(n, 0))]);
    /** @type {{x: number, y: number}[]} */
    const taken = [];
    const keys = labels.flatMap((label, i) => {
      const { x, y } = this.place([k[0][i], k[1][i]]);
      const at = { x, y: y + 16 };
      while (taken.some((other) => Math.abs(other.x - at.x) < 40 && Math.abs(other.y - at.y) < 12)) at.y += 12;
      taken.push(at);
      return [shape("circle", { cx: x, cy: y, r: 4 + 14 * alpha[i], class: "halo" }), shape("circle", { cx: x, cy: y, r: 4, class: "dot" }),
        shape("text", { ...at, class: "word" }, label)];
    });
    const turn = Math.atan2(tip.y - origin.y, tip.x - origin.x) * 180 / Math.PI;
    this.drawing.replaceChildren(...rules, line([0, 0], query, "arrow"), ...keys,
      shape("path", { d: "M0 0l-12 5v-10z", class: "knob", transform: `translate(${tip.x} ${tip.y}) rotate(${turn})` }),
      shape("text", { x: Math.min(Math.max(tip.x, 70), PLANE.side - 52), y: tip.y - 14, class: "asked" }, `q = (${query.map((x) => number(x, 1)).join(", ")})`),
      shape("text", { x: PLANE.side / 2, y: PLANE.side - 2, class: "mark" }, t("row 0 of a key or a query")),
      shape("text", { x: -PLANE.side / 2, y: 9, class: "mark", transform: "rotate(-90)" }, t("row 1 of a key or a query")));
    this.handle.setAttribute("transform", `translate(${tip.x} ${tip.y})`);
  }
}
